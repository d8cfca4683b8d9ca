// Three-hourly temperature reports from many stations over the same days of two years, with known errors.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

inline constexpr std::string_view kStationsName = "stations";
inline constexpr std::chrono::hours kStationCadence{3};

// Temperatures are in degrees Celsius. They and the coordinates are whole hundredths, so a file loses
// nothing.
struct StationReport {
  Time time = 0;              // nanoseconds since 1970
  std::uint64_t station = 0;  // from 1
  double latitude = 0;
  double longitude = 0;
  int year = 0;  // in which this side's reports begin
  Side side = Side::Left;
  std::optional<double> value{};
  double true_value = 0;
  int cloud = 0;            // eighths of the sky
  double accuracy = 0;      // bounds the station's constant offset
  double confidence = 0;    // the standard deviation of the station's noise
  double completeness = 0;  // the share with a value of its last 8 planned reports, this one included
};

using StationSink = std::function<void(const StationReport&)>;

// Gives the reports by time, then by station. The parameters are those of `stations:days=2`, as
// parse_named_options reads them. Throws UserError for one unknown or out of range, before any report is
// made.
void generate_stations(const Options& parameters, std::uint64_t seed, const StationSink& sink);

}  // namespace spillway
