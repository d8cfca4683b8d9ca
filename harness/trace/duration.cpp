#include <algorithm>
#include <array>
#include <cmath>

#include <spillway/core/aggregate/windows.hpp>
#include <spillway/harness/formats/values/calendar.hpp>
#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/duration.hpp>

namespace spillway {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t nanoseconds;
};

// Durations are written in the first that divides them.
constexpr std::array kUnits{Unit{"d", 86'400 * kBillion},
                            Unit{"h", 3600 * kBillion},
                            Unit{"m", 60 * kBillion},
                            Unit{"s", kBillion},
                            Unit{"ms", 1'000'000},
                            Unit{"us", 1000},
                            Unit{"ns", 1},
                            Unit{"µs", 1000},
                            Unit{"min", 60 * kBillion},
                            Unit{"w", 604'800 * kBillion}};

// Far more than 64 bits of ticks, yet small enough to multiply by any unit.
constexpr Int128 kLargest = Int128{1} << 95U;

[[noreturn]] void refuse_duration(std::string_view text, std::string_view label) {
  refuse("{}: {} is not a length of time within 64 bits; write it as 90s, 1h30m or, for numeric times, 100",
         label, in_quotes(text));
}

}  // namespace

Int128 divide(Int128 value, Int128 divisor, TimeAxis::Round round) {
  return round == TimeAxis::Round::Up ? -floor_divide(-value, divisor) : floor_divide(value, divisor);
}

std::string format_fraction(Int128 value, std::int64_t unit) {
  const Int128 size = value < 0 ? -value : value;
  std::string text = fmt::format("{}{}", value < 0 ? "-" : "", static_cast<std::uint64_t>(size / unit));
  Int128 rest = size % unit;
  if (rest != 0) text += '.';
  for (; rest != 0; rest = rest * 10 % unit) text += static_cast<char>('0' + rest * 10 / unit);
  return text;
}

Duration parse_duration(std::string_view text, std::string_view label) {
  Duration duration{.origin = fmt::format("{} {}", label, printable(text))};
  text = trimmed(text);
  if (const auto bare = parse_decimal(text)) {
    duration.billionths = bare->in_billionths();
    return duration;
  }
  std::string_view rest = text;
  const bool is_negative = rest.starts_with('-');
  if (is_negative || rest.starts_with('+')) rest.remove_prefix(1);
  do {
    const std::size_t unit_start = std::min(rest.find_first_not_of("0123456789."), rest.size());
    const std::size_t unit_end = std::min(rest.find_first_of("0123456789.", unit_start), rest.size());
    const auto number = parse_decimal(rest.substr(0, unit_start));
    const auto* unit =
        std::ranges::find(kUnits, trimmed(rest.substr(unit_start, unit_end - unit_start)), &Unit::name);
    if (!number || unit == kUnits.end()) refuse_duration(text, label);
    duration.billionths +=
        Int128{number->whole} * unit->nanoseconds + Int128{number->billionths} * unit->nanoseconds / kBillion;
    if (duration.billionths > kLargest) refuse_duration(text, label);
    rest.remove_prefix(unit_end);
  } while (!rest.empty());
  if (is_negative) duration.billionths = -duration.billionths;
  duration.has_unit = true;
  return duration;
}

std::int64_t parse_time_unit(std::string_view text) {
  const auto* unit = std::ranges::find(kUnits, text, &Unit::name);
  if (unit == kUnits.end() || unit->nanoseconds > kBillion) {
    refuse("`time-unit`: {} is not one of s, ms, us, ns", in_quotes(text));
  }
  return unit->nanoseconds;
}

Time TimeAxis::ticks(const Duration& duration, Round round) const {
  if (duration.billionths == 0) return 0;
  if (duration.has_unit && is_whole) {
    refuse(
        "{} has a unit, but the times are being taken as plain numbers; give every length a unit, or set "
        "`time-unit`",
        duration.origin);
  }
  if (!duration.has_unit && unit == 0) {
    refuse("{} needs a unit, as in 90s or 1h, because the times are {}", duration.origin,
           is_calendar ? "dates" : "in different units");
  }
  const Int128 value =
      duration.has_unit ? duration.billionths : divide(duration.billionths * unit, kBillion, round);
  if (value < -kLatest || value > kLatest) {
    refuse("{} is too long: 64-bit nanoseconds span 292 years; use a shorter one", duration.origin);
  }
  return static_cast<Time>(value);
}

Time TimeAxis::exact_ticks(const Duration& duration) const {
  if (ticks(duration) != ticks(duration, Round::Up))
    throw NeedsFractions(message(
        "{} is no whole number, and the times are all whole; round it, or set `time-unit`", duration.origin));
  return ticks(duration);
}

std::string TimeAxis::format_time(Time time) const {
  return unit == 0 || is_calendar ? format_calendar(time) : format_fraction(time, unit);
}

std::string TimeAxis::format_roughly(Time ticks) const {
  if (is_whole || ticks == 0) return format_duration(ticks);
  const auto length = static_cast<double>(ticks);
  const auto* fitting = std::ranges::find_if(kUnits, [&](const Unit& known) {
    return std::abs(length) * 1.001 >= static_cast<double>(known.nanoseconds);
  });
  return fmt::format("{:.4g}{}", length / static_cast<double>(fitting->nanoseconds), fitting->name);
}

std::string TimeAxis::format_duration(Int128 ticks) const {
  if (is_whole || ticks == 0) return format_fraction(ticks, 1);
  const auto* fitting =
      std::ranges::find_if(kUnits, [&](const Unit& known) { return ticks % known.nanoseconds == 0; });
  return format_fraction(ticks / fitting->nanoseconds, 1) + std::string(fitting->name);
}

}  // namespace spillway
