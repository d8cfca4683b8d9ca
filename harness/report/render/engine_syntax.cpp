#include <absl/strings/str_replace.h>

#include <spillway/harness/report/render/engine_syntax.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

struct LengthUnit {
  Time milliseconds;
  const char* in_sql;
  const char* in_java;
};

constexpr Time kDayInMilliseconds = 86'400'000;
constexpr std::array kLengthUnits{LengthUnit{kDayInMilliseconds, "DAY", "Days"},
                                  LengthUnit{3'600'000, "HOUR", "Hours"},
                                  LengthUnit{60'000, "MINUTE", "Minutes"},
                                  LengthUnit{1000, "SECOND", "Seconds"}, LengthUnit{1, "", "Millis"}};

const LengthUnit& unit_of(Time length) {
  return *std::ranges::find_if(kLengthUnits,
                               [&](const LengthUnit& unit) { return length % unit.milliseconds == 0; });
}

// Flink refuses a literal whose first field has over two digits, or for days three, such as '1450' SECOND.
std::string sql_length(Time length) {
  const LengthUnit& unit = unit_of(length);
  const Time days = length / kDayInMilliseconds;
  if (length > 0 && unit.milliseconds > 1 && length / unit.milliseconds < 100)
    return fmt::format("INTERVAL '{}' {}", length / unit.milliseconds, unit.in_sql);
  if (length < 100'000) return fmt::format("INTERVAL '{}' SECOND", format_fraction(length, 1000));
  if (days >= 1000)
    return fmt::format("(INTERVAL '1' DAY * {} + {})", days, sql_length(length % kDayInMilliseconds));
  return fmt::format("INTERVAL '{} {:02}:{:02}:{}{}' DAY{} TO SECOND", days, length / 3'600'000 % 24,
                     length / 60'000 % 60, length % 60'000 < 10'000 ? "0" : "",
                     format_fraction(length % 60'000, 1000), days >= 100 ? "(3)" : "");
}

std::string sql_name(std::string_view name) {
  return "`" + absl::StrReplaceAll(printable(name), {{"`", "``"}}) + "`";
}

JoinColumns columns_of_side(std::span<const JoinColumns> names, Side side) {
  if (names.empty()) return {{"time"}, {"key"}};
  return side == Side::Left ? names.front() : names.back();
}

// A date and a time of day must be made into one column.
std::string sql_time(std::span<const JoinColumns> names, Side side) {
  return sql_name(joined(columns_of_side(names, side).time, "_"));
}

std::string java_length(Time length) {
  if (length == 0) return "Duration.ZERO";
  const LengthUnit& unit = unit_of(length);
  const Time count = length / unit.milliseconds;
  return fmt::format("Duration.of{}({}{})", unit.in_java, count, std::abs(count) > INT32_MAX ? "L" : "");
}

}  // namespace

std::string flink_predicate(Interval interval, std::span<const JoinColumns> names) {
  const std::vector<std::string> left_key = columns_of_side(names, Side::Left).key;
  const std::vector<std::string> right_key = columns_of_side(names, Side::Right).key;
  std::string text;
  for (std::size_t at = 0; at < left_key.size(); ++at)
    text += fmt::format("l.{} = r.{} AND ", sql_name(left_key[at]), sql_name(right_key.at(at)));
  const auto end_at = [&](Time offset) {
    const std::string time = "l." + sql_time(names, Side::Left);
    return offset == 0 ? time
                       : fmt::format("{} {} {}", time, offset < 0 ? '-' : '+', sql_length(std::abs(offset)));
  };
  return text + fmt::format("r.{} BETWEEN {} AND {}", sql_time(names, Side::Right), end_at(interval.lower),
                            end_at(interval.upper));
}

std::string flink_watermark(Time delay, std::span<const JoinColumns> names, Side side) {
  return fmt::format("WATERMARK FOR {0} AS {0} - {1}", sql_time(names, side), sql_length(delay));
}

// The first length may not be negative, though `before` and `after` may.
std::string kafka_join_windows(Interval interval, Time grace) {
  const bool starts_from_upper = interval.upper >= 0;
  std::string call =
      fmt::format("JoinWindows.ofTimeDifferenceAndGrace({}, {})",
                  java_length(starts_from_upper ? interval.upper : -interval.lower), java_length(grace));
  if (interval.lower == -interval.upper) return call;
  return call +
         (starts_from_upper ? ".before(" + java_length(-interval.lower)
                            : ".after(" + java_length(interval.upper)) +
         ")";
}

}  // namespace spillway
