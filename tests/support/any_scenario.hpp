// Random scenarios for RapidCheck properties.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string_view>

#include <rapidcheck.h>

#include <spillway/tests/support/scenario.hpp>

namespace spillway::test {

// Uniform on [least, most], however small the size that RapidCheck is trying.
inline int any_between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

struct ScenarioSize {
  int events = 80;
  int keys = 12;
  int reach = 30;
  int memory = 12;
};

// Small enough for exhaustive search.
inline constexpr ScenarioSize kTiny{.events = 12, .keys = 3, .reach = 10, .memory = 4};

// The interval lies round zero, ends at it, lies on either side of it, or is a single point.
inline Interval any_interval(int reach) {
  const Time one = any_between(0, reach);
  const Time two = any_between(0, reach);
  const auto [near, far] = std::minmax(one, two);
  switch (any_between(0, 7)) {
    case 0:
      return {0, far};
    case 1:
      return {-far, 0};
    case 2:
      return {near / 2 + 1, far + 1};
    case 3:
      return {-far - 1, -near / 2 - 1};
    case 4:
      return {one % 5 - 2, one % 5 - 2};
    default:
      return {-one, two};
  }
}

// Keys are skewed and times repeat, so that ranks both differ and tie.
inline Scenario any_scenario(ScenarioSize most = {}) {
  Scenario scenario;
  scenario.config = {.interval = any_interval(most.reach),
                     .memory = static_cast<std::size_t>(any_between(0, any_between(1, most.memory))),
                     .seed = static_cast<std::uint64_t>(any_between(1, 1000))};
  const int keys = any_between(1, most.keys);
  const int longest_gap = any_between(1, 3);
  Time time = any_between(-20, 20);
  for (int missing = most.events - any_between(0, any_between(0, most.events)); missing > 0; --missing) {
    time += any_between(0, longest_gap);
    const auto key = static_cast<std::uint32_t>(any_between(0, any_between(0, keys - 1)));
    scenario.events.push_back({time, key, any_between(0, 1) == 0 ? Side::Left : Side::Right});
  }
  return scenario;
}

// Half of the time, with a warm-up.
inline Scenario maybe_warmed(Scenario scenario) {
  if (!scenario.events.empty() && any_between(0, 1) == 0)
    scenario.counted_from = scenario.events.front().time + any_between(1, 8);
  return scenario;
}

enum class Weights { Whole, Decimal, Irrational, Zero, Huge, Tiny, FarApart };

inline double any_weight(Weights kind) {
  const double small = any_between(0, 9);
  switch (kind) {
    case Weights::Whole:
      return small;
    case Weights::Decimal:
      return any_between(0, 999) / 100.0;
    case Weights::Irrational:
      return std::sqrt(small);
    case Weights::Huge:
      return small * 1e300;
    case Weights::Tiny:
      return small * 1e-280;
    case Weights::FarApart:
      return small * std::pow(1e150, any_between(-2, 2));
    default:
      return 0;
  }
}

inline Scenario weighted(Scenario scenario, Weights kind) {
  scenario.weights.resize(scenario.events.size());
  for (double& weight : scenario.weights) weight = any_weight(kind);
  return scenario;
}

// In quarters, by default, so that sums and products are exact and ranks often tie.
inline Scenario with_completeness(Scenario scenario, int parts = 4) {
  scenario.completeness.resize(scenario.events.size());
  for (double& share : scenario.completeness) share = static_cast<double>(any_between(0, parts)) / parts;
  return scenario;
}

inline Scenario for_integrity(Scenario scenario, int parts = 4) {
  scenario.scores_integrity = true;
  return with_completeness(scenario, parts);
}

// Each of sizes, first match and outer sides comes about half of the time.
inline Scenario with_any_rules(Scenario scenario) {
  JoinConfig& config = scenario.config;
  config.match = any_between(0, 1) == 0 ? Match::All : Match::First;
  config.outer = static_cast<Outer>(any_between(0, 3));
  if (any_between(0, 1) == 0) return scenario;
  config.bytes = 3 * std::exchange(config.memory, kUnlimited) + static_cast<std::size_t>(any_between(0, 2));
  scenario.sizes.resize(scenario.events.size());
  // Powers of two, so that a rank over a size is exact.
  for (std::size_t& size : scenario.sizes) size = std::size_t{1} << static_cast<unsigned>(any_between(0, 3));
  return scenario;
}

// Shown if the property fails. The last line is the case that did.
inline void log_case(std::string_view what, const Scenario& scenario) {
  RC_LOG() << what << ": " << scenario << '\n';
}

}  // namespace spillway::test
