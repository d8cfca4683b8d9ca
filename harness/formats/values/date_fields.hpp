// The parts of a date and time, as its text gives them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spillway {

struct DateFields {
  int year = 0;
  int month = 0;
  int day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanosecond = 0;
  std::optional<int> offset{};   // seconds east of UTC
  std::string_view zone_name{};  // PDT or Europe/Berlin, where no offset is given
  bool may_be_swapped = false;   // day and month, which were read in that order
  bool has_short_year = false;
  bool may_start_with_year = false;  // as 17/06/09 may
};

// False unless the whole text is a date in one of the usual forms. The fields may be out of their ranges.
bool read_date_fields(std::string_view whole, DateFields& fields);

// Seconds east of UTC, for a text that is all offset: Z, UTC, GMT-08:00, +0530.
std::optional<int> parse_offset(std::string_view whole);
// The same for a column's name that has one in it: "Date Time, GMT-08:00", "time_utc".
std::optional<int> offset_in_name(std::string_view spelled);
// Whether the word looks like PDT or CEST.
bool is_zone_abbreviation(std::string_view word);

DateFields fields_of_unix_time(std::int64_t seconds, int nanoseconds);

}  // namespace spillway
