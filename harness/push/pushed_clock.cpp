#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/push/pushed_clock.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

PushedClock::PushedClock(const TraceSpec& spec)
    : window_(spec.window),
      calendar_(spec.read.calendar),
      given_unit_(spec.time_unit),
      axis_{.is_whole = spec.may_stay_whole(),
            .unit = spec.may_stay_whole() ? 1 : spec.time_unit.value_or(0)} {}

Time PushedClock::time_of(const PushedTime& time) {
  if (const auto* whole = std::get_if<std::int64_t>(&time)) return time_of_number({*whole});
  const auto& text = std::get<std::string>(time);
  if (const std::optional<Decimal> number = parse_decimal(text)) return time_of_number(*number);
  if (parse_number(text))
    refuse("`time`: {} does not fit in 64 bits; count in a coarser unit", in_quotes(text));
  const CalendarTime date = parse_calendar(text, calendar_);
  if (date.fault != CalendarFault::None) refuse("`time`: {}", explain(date.fault, text, calendar_));
  require_suited({.is_whole = false, .is_calendar = true, .unit = 0});
  const Time second_pass = date.time + date.repeats_after * kBillion;
  return date.time < latest_ && second_pass >= latest_ ? second_pass : date.time;
}

Time PushedClock::time_of_number(const Decimal& number) {
  if (axis_.is_whole) {
    if (number.billionths != 0) require_suited({.is_whole = false});
    return number.whole;
  }
  const FileClock clock = numbers_.value_or(FileClock(false, given_unit_, number.whole));
  const std::optional<Time> time = clock.in_nanoseconds(number);
  if (!time) refuse("`time`: {}", clock.why_not_nanoseconds(number));
  numbers_ = clock;
  return *time;
}

void PushedClock::require_suited(const TimeAxis& of_batch) {
  if (of_batch.is_whole) return;
  if (axis_.is_whole && window_.billionths != 0)
    refuse("{} has no unit, so times must be whole numbers, and these are not; give it a unit, as in 90s",
           window_.origin);
  if (of_batch.is_calendar || of_batch.unit == 0) return;
  if (unit_of_batches_ != 0 && of_batch.unit != unit_of_batches_)
    refuse("by their size these times are in {}, and earlier ones in {}; say which with `time-unit`",
           unit_name(of_batch.unit), unit_name(unit_of_batches_));
  unit_of_batches_ = of_batch.unit;
}

}  // namespace spillway
