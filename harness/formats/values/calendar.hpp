// Dates and times of day as people write them, read into nanoseconds since 1970.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <absl/time/time.h>

#include <spillway/core/time.hpp>
#include <spillway/harness/formats/values/time_format.hpp>

namespace spillway {

// How to read a date such as 10/03/2004.
enum class DateOrder : std::uint8_t { Unknown, DayFirst, MonthFirst };

struct CalendarStyle {
  DateOrder order = DateOrder::Unknown;
  absl::TimeZone zone = absl::UTCTimeZone();  // for times without an offset
  TimeFormat format{};                        // if given, nothing else is tried
};

enum class CalendarFault : std::uint8_t {
  None,
  NotATime,
  NoSuchDate,
  UnknownOrder,
  SkippedByZone,
  OtherZone,
  OutOfRange
};

struct CalendarTime {
  Time time = 0;
  // Where clocks went back, a local time names a second moment too, this many seconds later.
  std::int32_t repeats_after = 0;
  CalendarFault fault = CalendarFault::None;
};

CalendarTime parse_calendar(std::string_view text, const CalendarStyle& style);
std::string explain(CalendarFault fault, std::string_view text, const CalendarStyle& style);

// The order that this date alone proves, or Unknown.
DateOrder order_shown_by(std::string_view text);
// Whether a date that is read with its year last, such as 17/06/09, could as well have it first.
bool may_start_with_year(std::string_view text);

// An IANA name, or an offset such as +05:30. Throws UserError for anything else.
absl::TimeZone load_zone(const std::string& name);

// ISO 8601, with the zone's offset and only as many decimals as it needs.
std::string format_calendar(Time time, absl::TimeZone zone = absl::UTCTimeZone());

}  // namespace spillway
