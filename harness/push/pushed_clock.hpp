#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include <spillway/harness/trace/file_clock.hpp>

namespace spillway {

// One event's time as a caller has it: a whole number, or the text of any other number or of a date.
using PushedTime = std::variant<std::int64_t, std::string>;

// The axis of an operator that is made before any row has come. Lengths with a unit make it nanoseconds, and
// the others whole numbers.
class PushedClock {
 public:
  explicit PushedClock(const TraceSpec& spec);

  [[nodiscard]] const TimeAxis& axis() const { return axis_; }

  // Both throw UserError for times that do not suit it.
  Time time_of(const PushedTime& time);
  void require_suited(const TimeAxis& of_batch);

  // Of what has been taken, and only on an axis of nanoseconds.
  void see(Time time) {
    if (!axis_.is_whole) latest_ = std::max(latest_.value_or(time), time);
  }
  [[nodiscard]] std::optional<Time> latest() const { return latest_; }

 private:
  Time time_of_number(const Decimal& number);

  Duration window_;
  CalendarStyle calendar_;
  std::optional<std::int64_t> given_unit_;
  TimeAxis axis_;
  std::optional<Time> latest_;
  std::optional<FileClock> numbers_;  // from the first event whose time is one
  std::int64_t unit_of_batches_ = 0;
};

}  // namespace spillway
