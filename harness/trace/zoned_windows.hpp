#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/time/time.h>

#include <spillway/core/aggregate/windows.hpp>
#include <spillway/harness/trace/duration.hpp>

namespace spillway {

// If the step is in months, so is the length.
struct WindowLengths {
  std::optional<Duration> every{};
  std::optional<Duration> over{};
  std::optional<Duration> offset{};
};

// Nothing unless it is written in months or years, as 3mo or 1y.
std::optional<Duration> parse_months(std::string_view text, std::string_view label);

// As a setting would take it.
std::string format_length(const Duration& length, const TimeAxis& axis);

// The windows on a trace's axis. A step of whole days or months follows the zone's clocks.
Windows windows_on(const TimeAxis& axis, const WindowLengths& spec, absl::TimeZone zone);

}  // namespace spillway
