#include <spillway/core/aggregate/calendar_windows.hpp>
#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {
namespace {

constexpr Time kDay = 86'400 * kBillion;
constexpr Time kMaxStepsPerWindow = 100'000;

std::int64_t whole_seconds(Int128 nanoseconds) {
  return static_cast<std::int64_t>(floor_divide(nanoseconds, kBillion));
}

LocalClock clock_of(absl::TimeZone zone) {
  const auto to_local = [zone](Time time) {
    return time + Int128{zone.At(absl::FromUnixSeconds(whole_seconds(time))).offset} * kBillion;
  };
  const auto from_local = [zone](Int128 local) {
    const std::int64_t seconds = whole_seconds(local);
    const absl::Time moment = absl::FromCivil(absl::CivilSecond(1970, 1, 1) + seconds, zone);
    return local + Int128{absl::ToUnixSeconds(moment) - seconds} * kBillion;
  };
  return {to_local, from_local};
}

}  // namespace

[[gnu::cold]] std::optional<Duration> parse_months(std::string_view text, std::string_view label) {
  constexpr std::uint64_t kMaxMonths = 1200;
  text = trimmed(text);
  const bool is_years = text.ends_with('y');
  if (text.empty() || !is_digit(text[0]) || !(is_years || text.ends_with("mo"))) return std::nullopt;
  const std::string_view digits = trimmed(text.substr(0, text.size() - (is_years ? 1 : 2)));
  if (!is_digit(digits.back())) return std::nullopt;
  const std::uint64_t count = parse_count(digits).value_or(0);
  if (count == 0 || count > kMaxMonths / (is_years ? 12 : 1))
    refuse("{}: {} is not a whole number of months, from 1mo to 100y; write it as 1mo, 18mo or 1y", label,
           in_quotes(text));
  const auto months = static_cast<std::int64_t>(count) * (is_years ? 12 : 1);
  return Duration{Int128{months} * kDaysPerMonth * kDay, true, fmt::format("{} {}", label, text), months};
}

[[gnu::cold]] std::string format_length(const Duration& length, const TimeAxis& axis) {
  if (length.months == 0) return axis.format_duration(axis.exact_ticks(length));
  return length.months % 12 == 0 ? fmt::format("{}y", length.months / 12)
                                 : fmt::format("{}mo", length.months);
}

[[gnu::cold]] Windows windows_on(const TimeAxis& axis, const WindowLengths& spec, absl::TimeZone zone) {
  const auto& [every, over, offset] = spec;
  if (!every) return {};
  const Time step = axis.exact_ticks(*every);
  const Time length = over ? axis.exact_ticks(*over) : step;
  if (over && length < step)
    refuse("{} is shorter than the step, so tuples would fall between windows; lengthen it", over->origin);
  if (over && length / step > kMaxStepsPerWindow)
    refuse("{} is over 100,000 steps, and each tuple would be in as many answers; lengthen the step",
           over->origin);
  const bool follows_zone = !axis.is_whole && step % kDay == 0 && zone != absl::UTCTimeZone();
  LocalClock clock = follows_zone ? clock_of(zone) : LocalClock{};
  if (offset && offset->months == 0) clock = offset_clock(clock, axis.exact_ticks(*offset));
  if (every->months > 0) clock = monthly_clock(clock, step / every->months / kDaysPerMonth);
  if (offset && offset->months > 0) clock = offset_clock(clock, axis.exact_ticks(*offset));
  return Windows(step, length, clock);
}

}  // namespace spillway
