#pragma once

#include <algorithm>
#include <vector>

#include <spillway/core/join/batch_join.hpp>
#include <spillway/tests/support/scenario.hpp>

namespace spillway::test {

inline std::vector<JoinEvent> hashed(const std::vector<TraceEvent>& events) {
  std::vector<JoinEvent> batch;
  batch.reserve(events.size());
  for (const TraceEvent& event : events)
    batch.push_back({event.time, mix(event.key), nullptr, event.key, event.side});
  return batch;
}

inline KeyCounts key_counts(const std::vector<JoinEvent>& events) {
  KeyCounts counts;
  for (const JoinEvent& event : events) counts.add(event.hash, event.side);
  return counts;
}

inline Attributes attributes_of(const Scenario& scenario, std::size_t event) {
  return {.weight = scenario.weight(event),
          .completeness = scenario.completeness_of(event),
          .size = scenario.size_of(event)};
}

struct Outcome {
  Pairs pairs;
  JoinCounts counts;
  std::vector<std::uint64_t> unmatched;  // of an outer join, sorted
  std::vector<std::uint64_t> unknown;

  bool always_fitted = true;  // judged from the logged departures, not from the operator's own counts
};

inline Outcome run_policy(const JoinPolicyEntry& policy, const Scenario& scenario) {
  std::vector<JoinEvent> events = hashed(scenario.events);
  const KeyCounts future = key_counts(events);
  const auto join =
      policy.make({scenario.config, scenario.parameters, policy.info.sees_future ? &future : nullptr});
  Outcome outcome;
  JoinLog log{.wants_pairs = true};
  PerSide<std::size_t> held;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const Attributes attributes = attributes_of(scenario, at);
    events[at].attributes = &attributes;
    join->push({&events[at], 1}, &log);
    held[events[at].side] += scenario.size_of(at);
    if (!ends_step(scenario, at)) continue;
    join->end_tick(&log);
    for (const JoinLog::Exit& exit : log.exits) held[events[exit.event].side] -= scenario.size_of(exit.event);
    log.exits.clear();
    if (!fits(scenario.config, held[Side::Left], held[Side::Right])) outcome.always_fitted = false;
  }
  if (scenario.config.outer != Outer::None) join->finish(&log);
  for (const JoinLog::Exit& exit : log.unmatched)
    (exit.why == Departure::Expired ? outcome.unmatched : outcome.unknown).push_back(exit.event);
  std::ranges::sort(outcome.unmatched);
  std::ranges::sort(outcome.unknown);
  for (const JoinLog::Pair& pair : log.pairs) outcome.pairs.emplace_back(pair.left, pair.right);
  std::ranges::sort(outcome.pairs);
  outcome.counts = join->counts();
  return outcome;
}

// The counts from one batch with no log and no ticks ended by hand, which is the path that is timed.
inline JoinCounts count_with(const JoinPolicyEntry& policy, const Scenario& scenario) {
  std::vector<JoinEvent> events = hashed(scenario.events);
  std::vector<Attributes> attributes(events.size());
  for (std::size_t at = 0; at < events.size(); ++at) {
    attributes[at] = attributes_of(scenario, at);
    events[at].attributes = &attributes[at];
  }
  const KeyCounts future = key_counts(events);
  const auto join =
      policy.make({scenario.config, scenario.parameters, policy.info.sees_future ? &future : nullptr});
  join->push(events, nullptr);
  join->end_tick(nullptr);
  return join->counts();
}

}  // namespace spillway::test
