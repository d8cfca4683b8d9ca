// A small join to test with, and the join's definition, written out with no regard for speed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <utility>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/parameters.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway::test {

struct Scenario {
  std::vector<TraceEvent> events;
  JoinConfig config;
  Parameters parameters{};
  std::vector<double> weights{};       // by event, or none
  Time counted_from = kEarliest;       // for the bounds
  std::vector<double> completeness{};  // by event, or none
  bool scores_integrity = false;       // rather than results or importance
  std::vector<std::size_t> sizes{};    // by event, or none

  [[nodiscard]] double weight(std::size_t event) const { return weights.empty() ? 1 : weights[event]; }
  [[nodiscard]] std::size_t size_of(std::size_t event) const { return sizes.empty() ? 1 : sizes[event]; }
  [[nodiscard]] double completeness_of(std::size_t event) const {
    return completeness.empty() ? 1 : completeness[event];
  }
  [[nodiscard]] double worth_of(std::size_t one, std::size_t two) const {
    return scores_integrity ? (completeness_of(one) + completeness_of(two)) / 2
                            : std::min(weight(one), weight(two));
  }
};

inline std::ostream& operator<<(std::ostream& out, const Scenario& scenario) {
  const JoinConfig& config = scenario.config;
  out << "between " << config.interval.lower << ',' << config.interval.upper << ", memory " << config.memory
      << (config.step == StepRule::Tick ? ", tick" : ", tuple")
      << (config.split == Split::Even ? ", even" : ", shared");
  for (const auto& [name, age] : scenario.parameters.durations) out << ", " << name << '=' << age;
  for (const TraceEvent& event : scenario.events) {
    out << ' ' << event.time << (event.side == Side::Left ? 'L' : 'R') << event.key;
  }
  if (scenario.counted_from != kEarliest) out << ", counted from " << scenario.counted_from;
  if (!scenario.weights.empty()) out << ", weights";
  for (const double weight : scenario.weights) out << ' ' << weight;
  if (!scenario.completeness.empty()) out << ", completeness";
  for (const double share : scenario.completeness) out << ' ' << share;
  if (config.bytes) out << ", " << *config.bytes << " bytes, sizes";
  for (const std::size_t size : scenario.sizes) out << ' ' << size;
  out << (config.match == Match::First ? ", first match" : "") << ", outer "
      << static_cast<int>(config.outer);
  return out;
}

// The scenario under both step rules and both splits.
inline std::vector<Scenario> in_every_model(Scenario scenario) {
  std::vector<Scenario> variants;
  for (const StepRule step : {StepRule::Tuple, StepRule::Tick}) {
    for (const Split split : {Split::Shared, Split::Even}) {
      scenario.config.step = step;
      scenario.config.split = split;
      variants.push_back(scenario);
    }
  }
  return variants;
}

// Results as the indices of their left and right events, sorted.
using Pairs = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

inline bool joins(const TraceEvent& a, const TraceEvent& b, Interval interval) {
  const Int128 difference = a.side == Side::Left ? Int128{b.time} - a.time : Int128{a.time} - b.time;
  return a.side != b.side && a.key == b.key && interval.lower <= difference && difference <= interval.upper;
}

inline Pairs nested_loop_join(const Scenario& scenario) {
  const std::vector<TraceEvent>& events = scenario.events;
  Pairs pairs;
  for (std::size_t left = 0; left < events.size(); ++left) {
    if (events[left].side != Side::Left) continue;
    for (std::size_t right = 0; right < events.size(); ++right) {
      if (!joins(events[left], events[right], scenario.config.interval)) continue;
      pairs.emplace_back(left, right);
      if (scenario.config.match == Match::First) break;
    }
  }
  return pairs;
}

// What the pairs made after the warm-up are worth.
inline double worth(const Scenario& scenario, const Pairs& pairs) {
  double sum = 0;
  for (const auto& [left, right] : pairs) {
    if (scenario.events[std::max(left, right)].time < scenario.counted_from) continue;
    sum += scenario.worth_of(left, right);
  }
  return sum;
}

inline bool ends_step(const Scenario& scenario, std::size_t event) {
  return scenario.config.step == StepRule::Tuple || event + 1 == scenario.events.size() ||
         scenario.events[event + 1].time != scenario.events[event].time;
}

inline bool fits(const JoinConfig& config, std::size_t left, std::size_t right) {
  const std::size_t limit = config.bytes.value_or(config.memory);
  if (config.split == Split::Shared) return left + right <= limit;
  return left <= limit - limit / 2 && right <= limit / 2;
}

}  // namespace spillway::test
