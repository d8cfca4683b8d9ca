#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <spillway/core/support/wide.hpp>
#include <spillway/core/time.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

// A length of time as the user gave it: 90s, 1h30m, -2.5, 100.
struct Duration {
  Int128 billionths = 0;  // of a second if it has a unit, else of whatever the trace counts in
  bool has_unit = false;
  std::string origin{};     // the setting and its value, for messages
  std::int64_t months = 0;  // if it is a window of the calendar; each then counts as 31 days above
};

// `label` names the setting in messages.
Duration parse_duration(std::string_view text, std::string_view label);

// The nanoseconds in "s", "ms", "us" or "ns".
std::int64_t parse_time_unit(std::string_view text);

// What a loaded trace's times count.
struct TimeAxis {
  bool is_whole = true;      // the file's own whole numbers; otherwise nanoseconds
  bool is_calendar = false;  // the file has dates, so times are written as dates
  std::int64_t unit = 1;     // the ticks in one of the file's numbers, or 0 if it has none

  enum class Round : std::uint8_t { Down, Up };

  // Throws UserError if the duration does not suit these times, or does not fit in 64 bits.
  [[nodiscard]] Time ticks(const Duration& duration, Round round = Round::Down) const;

  // The same for a length that must not be rounded.
  [[nodiscard]] Time exact_ticks(const Duration& duration) const;

  // As the file would write it.
  [[nodiscard]] std::string format_time(Time time) const;
  // As a setting would take it, exactly.
  [[nodiscard]] std::string format_duration(Int128 ticks) const;
  // To four digits.
  [[nodiscard]] std::string format_roughly(Time ticks) const;
};

// Requires a divisor above zero.
Int128 divide(Int128 value, Int128 divisor, TimeAxis::Round round);

// value / unit with all its decimals, where the unit is a power of ten.
std::string format_fraction(Int128 value, std::int64_t unit);

// A length that suits no whole times.
struct NeedsFractions : UserError {
  using UserError::UserError;
};

}  // namespace spillway
