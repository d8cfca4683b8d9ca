#include <algorithm>

#include <spillway/harness/input/file_clock.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

std::int64_t unit_by_size(std::int64_t time) {
  const auto is_within = [&](std::int64_t limit) { return time > -limit && time < limit; };
  if (is_within(kLatest / kBillion)) return kBillion;
  if (is_within(kLatest / 1'000'000)) return 1'000'000;
  return is_within(kLatest / 1000) ? 1000 : 1;
}

const char* unit_name(std::int64_t unit) {
  if (unit == kBillion) return "seconds";
  if (unit == 1'000'000) return "milliseconds";
  return unit == 1000 ? "microseconds" : "nanoseconds";
}

void FileClock::start(const Record& first) {
  unit_ = is_calendar_ ? 1 : given_unit_.value_or(unit_by_size(first.time.whole));
  if (!lateness_) return;
  if (is_calendar_ || lateness_->has_unit) {
    const TimeAxis nanoseconds{
        .is_whole = false, .is_calendar = is_calendar_, .unit = given_unit_.value_or(0)};
    allowed_ = Int128{nanoseconds.ticks(*lateness_)} * kBillion / unit_;
  } else {
    allowed_ = lateness_->billionths;
  }
}

std::string FileClock::why_not_nanoseconds(const Decimal& time) const {
  if (given_unit_) {
    return fmt::format("{} {} is outside the years 1678 to 2261; check --time-unit", time.whole,
                       unit_name(unit_));
  }
  return fmt::format("by its size {} is in {}, but the file began in {}; say which with --time-unit",
                     time.whole, unit_name(unit_by_size(time.whole)), unit_name(unit_));
}

Decimal FileClock::choose_hour(const Record& record) {
  ++repeated_times_;
  const Decimal second{record.time.whole + record.repeats_after * kBillion};
  const bool keeps_order =
      is_sorted_ && record.time.in_billionths() < latest_ && second.in_billionths() >= latest_;
  return keeps_order ? second : record.time;
}

FileClock::Order FileClock::advance_live(Int128 now) {
  if (now < latest_ - allowed_) return Order::Late;
  const Order order = now < latest_ ? step_back() : Order::InOrder;
  latest_ = std::max(latest_, now);
  // A row waits until no row that is still allowed could come before it.
  waiting_.push(now);
  while (!waiting_.empty() && waiting_.top() <= latest_ - allowed_) waiting_.pop();
  peak_waiting_ = std::max(peak_waiting_, waiting_.size());
  return order;
}

}  // namespace spillway
