#include <algorithm>
#include <vector>

#include <spillway/baselines/offline/schedule.hpp>
#include <spillway/baselines/offline/step_network.hpp>

namespace spillway::offline {
namespace {

using Step = std::span<const TraceEvent>;

std::vector<Step> split_into_steps(std::span<const TraceEvent> events, StepRule rule) {
  std::vector<Step> steps;
  for (std::size_t first = 0, end = 1; first < events.size(); first = end++) {
    while (rule == StepRule::Tick && end < events.size() && events[end].time == events[first].time) ++end;
    steps.push_back(events.subspan(first, end - first));
  }
  return steps;
}

// The step must not be earlier than the tuple.
std::int64_t partners_in(Step step, const TraceEvent& tuple, Interval interval) {
  const Age age = elapsed(tuple.time, step.front().time);
  if (!interval.waits(tuple.side) || age < interval.delay(tuple.side) || age > interval.reach(tuple.side)) {
    return 0;
  }
  return std::ranges::count_if(
      step, [&](const TraceEvent& event) { return event.side != tuple.side && event.key == tuple.key; });
}

// Node s is the timeline at step s.
Network build(const std::vector<Step>& steps, Interval interval, Pool pool, int memory) {
  const int count = static_cast<int>(steps.size());
  Network network{.nodes = count, .source = 0, .sink = count - 1, .supply = memory};
  for (int step = 0; step + 1 < count; ++step) network.arcs.push_back({step, step + 1, memory, 0});
  for (std::size_t born = 0; born < steps.size(); ++born) {
    for (const TraceEvent& tuple : steps[born]) {
      if (!covers(pool, tuple.side)) continue;
      int previous = static_cast<int>(born);
      for (std::size_t step = born + 1; step < steps.size(); ++step) {
        if (elapsed(tuple.time, steps[step].front().time) > interval.reach(tuple.side)) break;
        const int node = network.nodes++;
        network.arcs.push_back({previous, node, 1, -partners_in(steps[step], tuple, interval)});
        network.arcs.push_back({node, static_cast<int>(step), 1, 0});
        previous = node;
      }
    }
  }
  return network;
}

}  // namespace

std::uint64_t optimum_by_step_network(std::span<const TraceEvent> events, const JoinConfig& config,
                                      FlowAlgorithm algorithm) {
  if (events.empty()) return 0;
  const std::vector<Step> steps = split_into_steps(events, config.step);
  std::int64_t results = 0;
  for (const Step step : steps) {
    for (const TraceEvent& tuple : step) {
      if (tuple.side == Side::Left) results += partners_in(step, tuple, config.interval);
    }
  }
  const Limits limits = Limits::of(config.memory, config.split);
  for (const Pool pool : limits.pools()) {
    const int memory = static_cast<int>(std::min(limits[pool], events.size()));
    results -= min_cost_flow(build(steps, config.interval, pool, memory), algorithm).cost;
  }
  return static_cast<std::uint64_t>(results);
}

}  // namespace spillway::offline
