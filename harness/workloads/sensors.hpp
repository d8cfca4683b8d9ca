// Sensors that drift, stick and turn noisy, beside the truth that they measure.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <spillway/core/time.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

inline constexpr std::string_view kSensorsName = "sensors";

struct SensorReport {
  Time time;  // in nanoseconds since 1970
  std::uint64_t site;
  std::uint64_t sensor;  // numbered across the sites
  double value;
  double true_value;
  double accuracy;
  double confidence;
  std::string_view fault;  // empty while it is sound
};

// In time order. Throws UserError for an unknown parameter, or a value out of range.
void generate_sensors(const Options& parameters, std::uint64_t seed,
                      const std::function<void(const SensorReport&)>& sink);

}  // namespace spillway
