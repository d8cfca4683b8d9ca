#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/table/column_batch.hpp>
#include <spillway/harness/trace/duration.hpp>
#include <spillway/harness/trace/jump_guard.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// The nanoseconds in one unit of a Unix time of this size: seconds, ms, us or ns. Each reaches the year 2262.
inline std::int64_t unit_by_size(std::int64_t time) {
  const auto is_within = [&](std::int64_t limit) { return time > -limit && time < limit; };
  if (is_within(kLatest / kBillion)) return kBillion;
  if (is_within(kLatest / 1'000'000)) return 1'000'000;
  return is_within(kLatest / 1000) ? 1000 : 1;
}

inline const char* unit_name(std::int64_t unit) {
  if (unit == kBillion) return "seconds";
  if (unit == 1'000'000) return "milliseconds";
  return unit == 1000 ? "microseconds" : "nanoseconds";
}

// Follows one file's times, row by row: their unit and their order.
class FileClock {
 public:
  // The unit is settled from the file's first time.
  FileClock(bool is_calendar, std::optional<std::int64_t> given_unit, std::int64_t first_time)
      : is_calendar_(is_calendar),
        given_unit_(given_unit),
        unit_(is_calendar ? 1 : given_unit.value_or(unit_by_size(first_time))) {}

  [[nodiscard]] bool is_calendar() const { return is_calendar_; }
  [[nodiscard]] std::int64_t unit() const { return unit_; }

  // A row's time. One in an hour that the clocks repeated is put in the first, unless that would be
  // the file's first step back in time.
  Decimal time_of(const Column& times, std::size_t row) {
    return times.repeats_after[row] == 0 ? times.time(row)
                                         : choose_hour(times.whole[row], times.repeats_after[row]);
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

  [[nodiscard, gnu::noinline]] std::string why_not_nanoseconds(const Decimal& time) const {
    if (given_unit_) {
      return message("{} {} is outside the years 1678 to 2261; check `time-unit`", time.whole,
                     unit_name(unit_));
    }
    return message("by its size {} is in {}, but the file began in {}; say which with `time-unit`",
                   time.whole, unit_name(unit_by_size(time.whole)), unit_name(unit_));
  }
  // In billionths of the file's own numbers.
  [[nodiscard, gnu::noinline]] Int128 length_of(const Duration& duration) const {
    if (!is_calendar_ && !duration.has_unit) return duration.billionths;
    const TimeAxis nanoseconds{
        .is_whole = false, .is_calendar = is_calendar_, .unit = given_unit_.value_or(0)};
    return Int128{nanoseconds.ticks(duration)} * kBillion / unit_;
  }

  template <class Item>
  [[nodiscard, gnu::noinline]] JumpGuard<Item> jump_guard(const JumpSpec& jump, Int128 lateness) const {
    return {jump.limit ? std::optional(length_of(*jump.limit)) : std::nullopt, length_of(jump.width),
            lateness};
  }

  // False if the time steps back.
  bool advance(const Decimal& time) {
    const bool is_in_order = time.in_billionths() >= latest_;
    if (is_in_order) latest_ = time.in_billionths();
    is_sorted_ = is_sorted_ && is_in_order;
    return is_in_order;
  }

  // The same for some rows together, of which `moved` stepped back. False, with no change, if the first does.
  bool advance_over(const Decimal& first, const Decimal& latest, std::uint64_t moved) {
    if (first.in_billionths() < latest_) return false;
    latest_ = latest.in_billionths();
    is_sorted_ = is_sorted_ && moved == 0;
    return true;
  }

  [[nodiscard]] std::uint64_t repeated_times() const { return repeated_times_; }

 private:
  Decimal choose_hour(Time first, std::int32_t repeats_after) {
    ++repeated_times_;
    const Decimal second{first + repeats_after * kBillion};
    const bool keeps_order =
        is_sorted_ && Decimal{first}.in_billionths() < latest_ && second.in_billionths() >= latest_;
    return keeps_order ? second : Decimal{first};
  }

  bool is_calendar_;
  std::optional<std::int64_t> given_unit_;
  std::int64_t unit_;
  Int128 latest_ = Int128{kEarliest} * kBillion;
  bool is_sorted_ = true;
  std::uint64_t repeated_times_ = 0;
};

// For a time that was counted as a whole number until a fraction came. Throws UserError if it does not fit.
inline Time whole_in_nanoseconds(std::int64_t whole, std::int64_t unit) {
  Time time = 0;
  if (__builtin_mul_overflow(whole, unit, &time))
    refuse("the time {} does not fit in 64-bit nanoseconds as {}; give its unit with `time-unit`", whole,
           unit_name(unit));
  return time;
}

}  // namespace spillway
