#include <chrono>

#include <spillway/harness/formats/values/calendar.hpp>
#include <spillway/harness/formats/values/numbers.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

CalendarTime in_range(std::int64_t seconds, std::int64_t nanoseconds, std::int64_t repeats_after = 0) {
  const Int128 time = Int128{seconds} * kBillion + nanoseconds;
  if (time < kEarliest || time > kLatest) return {.fault = CalendarFault::OutOfRange};
  return {static_cast<Time>(time), static_cast<std::int32_t>(repeats_after)};
}

// `local` counts seconds as if the wall clock were in UTC.
CalendarTime in_zone(std::int64_t local, std::int64_t nanoseconds, absl::TimeZone zone) {
  const absl::TimeZone::TimeInfo found = zone.At(absl::CivilSecond(1970) + local);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) return {.fault = CalendarFault::SkippedByZone};
  return in_range(absl::ToUnixSeconds(found.pre), nanoseconds, absl::ToInt64Seconds(found.post - found.pre));
}

// An abbreviation stands for several zones, so it must be one that the user's zone has at that time.
CalendarTime in_named_zone(std::int64_t local, const DateFields& fields, absl::TimeZone zone) {
  const std::string name(fields.zone_name);
  if (!is_zone_abbreviation(name)) {
    const bool is_known = name.find('.') == std::string::npos && absl::LoadTimeZone(name, &zone);
    return is_known ? in_zone(local, fields.nanosecond, zone)
                    : CalendarTime{.fault = CalendarFault::NotATime};
  }
  const absl::TimeZone::TimeInfo found = zone.At(absl::CivilSecond(1970) + local);
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) return {.fault = CalendarFault::SkippedByZone};
  for (const absl::Time time : {found.pre, found.post}) {
    if (zone.At(time).zone_abbr == name) return in_range(absl::ToUnixSeconds(time), fields.nanosecond);
  }
  return {.fault = CalendarFault::OtherZone};
}

}  // namespace

CalendarTime parse_calendar(std::string_view text, const CalendarStyle& style) {
  DateFields fields;
  if (!(style.format.empty() ? read_date_fields(text, fields) : style.format.read(text, fields)))
    return {.fault = CalendarFault::NotATime};
  if (fields.may_be_swapped && fields.day != fields.month) {
    const DateOrder order = style.order == DateOrder::Unknown ? order_shown_by(text) : style.order;
    if (order == DateOrder::Unknown && fields.day <= 12) return {.fault = CalendarFault::UnknownOrder};
    if (order == DateOrder::MonthFirst) std::swap(fields.day, fields.month);
  }
  const std::chrono::year_month_day date = std::chrono::year(fields.year) / fields.month / fields.day;
  const int clock = fields.hour * 3600 + fields.minute * 60 + fields.second;
  // 24:00:00 ends a day, and second 60 is a leap second.
  if (!date.ok() || fields.minute > 59 || fields.second > 60 || clock > 86'400) {
    return {.fault = CalendarFault::NoSuchDate};
  }
  const std::int64_t local = std::chrono::sys_days(date).time_since_epoch().count() * 86'400 + clock;
  if (fields.offset) return in_range(local - *fields.offset, fields.nanosecond);
  return fields.zone_name.empty() ? in_zone(local, fields.nanosecond, style.zone)
                                  : in_named_zone(local, fields, style.zone);
}

std::string explain(CalendarFault fault, std::string_view text, const CalendarStyle& style) {
  const std::string shown = in_quotes(text);
  switch (fault) {
    case CalendarFault::NoSuchDate:
      if (!style.format.empty() || order_shown_by(text) == DateOrder::Unknown)
        return shown + " is no real date and time; fix it";
      return shown +
             message(
                 " puts day and month in another order than the rows before; fix it, or give `time-format`");
    case CalendarFault::UnknownOrder:
      return shown +
             message(
                 " may have the day or the month first, and no row settles it; give `time-format`, such as "
                 "'%d/%m/%Y %H:%M' or '%m/%d/%Y %H:%M'");
    case CalendarFault::SkippedByZone:
      return message("{} never occurred in {}, whose clocks went forward then; check `zone`", shown,
                     style.zone.name());
    case CalendarFault::OtherZone:
      return message(
          "{} has an abbreviation that {} did not use then; give its place with `zone`, such as "
          "America/Chicago",
          shown, style.zone.name());
    case CalendarFault::OutOfRange:
      return shown + " is outside the years 1678 to 2261, which 64-bit nanoseconds can hold; fix it";
    default:
      if (!style.format.empty())
        return message("{} does not fit `time-format` {}", shown, in_quotes(style.format.typed()));
      return shown +
             message(" is not a time; write it as 2013-01-01T10:15:00Z, or describe it with `time-format`");
  }
}

DateOrder order_shown_by(std::string_view text) {
  DateFields fields;
  if (!read_date_fields(text, fields) || !fields.may_be_swapped || (fields.day > 12) == (fields.month > 12)) {
    return DateOrder::Unknown;
  }
  return fields.day > 12 ? DateOrder::DayFirst : DateOrder::MonthFirst;
}

bool may_start_with_year(std::string_view text) {
  DateFields fields;
  return read_date_fields(text, fields) && fields.may_start_with_year;
}

absl::TimeZone load_zone(const std::string& name) {
  if (const std::optional<int> offset = parse_offset(name)) return absl::FixedTimeZone(*offset);
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) {
    refuse(
        "`zone`: no time zone is named {}; use a name such as America/New_York, or an offset such as +05:30",
        in_quotes(name));
  }
  return zone;
}

std::string format_calendar(Time time, absl::TimeZone zone) {
  const bool is_utc = zone == absl::UTCTimeZone();
  return absl::FormatTime(is_utc ? "%Y-%m-%dT%H:%M:%E*SZ" : "%Y-%m-%dT%H:%M:%E*S%Ez",
                          absl::FromUnixNanos(time), zone);
}

}  // namespace spillway
