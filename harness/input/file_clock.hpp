#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <string>
#include <vector>

#include <spillway/harness/input/duration.hpp>
#include <spillway/harness/input/record_decoder.hpp>

namespace spillway {

// The nanoseconds in one unit of a Unix time of this size: seconds, ms, us or ns. Each reaches the year 2262.
std::int64_t unit_by_size(std::int64_t time);
const char* unit_name(std::int64_t unit);

// Follows one file's times, row by row: their unit, their order, and which rows are too late.
class FileClock {
 public:
  FileClock(bool is_calendar, std::optional<std::int64_t> given_unit, std::optional<Duration> lateness)
      : is_calendar_(is_calendar), given_unit_(given_unit), lateness_(std::move(lateness)) {}

  // Settles the unit from the file's first record.
  void start(const Record& first);
  [[nodiscard]] bool has_started() const { return unit_ != 0; }
  [[nodiscard]] bool is_calendar() const { return is_calendar_; }
  [[nodiscard]] std::int64_t unit() const { return unit_; }

  // The record's time. One in an hour that the clocks repeated is put in the first, unless that would be
  // the file's first step back in time.
  Decimal time_of(const Record& record) {
    return record.repeats_after == 0 ? record.time : choose_hour(record);
  }

  // Nothing if it does not fit in 64 bits, or is of another size than the file's first.
  [[nodiscard]] std::optional<Time> in_nanoseconds(const Decimal& time) const {
    if (is_calendar_) return time.whole;
    Time ticks = 0;
    const std::int64_t fraction =
        time.billionths == 0 ? 0 : (time.billionths * unit_ + kBillion / 2) / kBillion;
    if (__builtin_mul_overflow(time.whole, unit_, &ticks) ||
        __builtin_add_overflow(ticks, fraction, &ticks) ||
        (!given_unit_ && unit_by_size(time.whole) != unit_)) {
      return std::nullopt;
    }
    return ticks;
  }
  [[nodiscard]] std::string why_not_nanoseconds(const Decimal& time) const;

  enum class Order : std::uint8_t { InOrder, Behind, Late };

  Order advance(const Decimal& time) {
    const Int128 now = time.in_billionths();
    if (lateness_) return advance_live(now);
    if (now < latest_) return step_back();
    latest_ = now;
    return Order::InOrder;
  }

  [[nodiscard]] std::uint64_t repeated_times() const { return repeated_times_; }
  [[nodiscard]] std::size_t peak_waiting() const { return peak_waiting_; }

 private:
  Decimal choose_hour(const Record& record);
  Order advance_live(Int128 now);
  Order step_back() {
    is_sorted_ = false;
    return Order::Behind;
  }

  bool is_calendar_;
  std::optional<std::int64_t> given_unit_;
  std::optional<Duration> lateness_;
  std::int64_t unit_ = 0;
  // These are in billionths of the file's own numbers.
  Int128 latest_ = Int128{kEarliest} * kBillion;
  Int128 allowed_ = 0;
  std::priority_queue<Int128, std::vector<Int128>, std::greater<>> waiting_;
  bool is_sorted_ = true;
  std::uint64_t repeated_times_ = 0;
  std::size_t peak_waiting_ = 0;
};

}  // namespace spillway
