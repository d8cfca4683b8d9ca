#include <algorithm>
#include <numeric>
#include <stdexcept>

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <spillway/baselines/offline/problem.hpp>

namespace spillway::offline {
namespace {

std::size_t group_of(const TraceEvent& event) {
  return 2 * std::size_t{event.key} + static_cast<std::size_t>(event.side);
}

// Fills `event_at`, and returns the place at which each group starts, with the end after them.
std::vector<Place> sort_by_group(Problem& problem, std::vector<Time>& time_at) {
  std::size_t keys = 0;
  for (const TraceEvent& event : problem.events) keys = std::max(keys, std::size_t{event.key} + 1);
  std::vector<Place> starts(2 * keys + 2);
  for (const TraceEvent& event : problem.events) ++starts[group_of(event) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t event = 0; event < problem.events.size(); ++event) {
    const Place place = starts[group_of(problem.events[event]) + 1]++;
    problem.event_at[place] = event;
    time_at[place] = problem.events[event].time;
  }
  starts.pop_back();
  return starts;
}

// Finds the partners of one group among the opposite one. Returns the pairs made within a step.
std::uint64_t link(Problem& problem, std::span<const Time> time_at, Side side, PlaceRange own,
                   PlaceRange opposite) {
  if (!problem.interval.waits(side)) return 0;
  const Age delay = problem.interval.delay(side);
  const Age reach = problem.interval.reach(side);
  const bool by_tick = problem.step == StepRule::Tick;
  std::uint64_t same_step = 0;
  Place first = opposite.first;
  Place end = opposite.first;
  Place later_step = opposite.first;
  for (Place place = own.first; place < own.end; ++place) {
    const Time time = time_at[place];
    const auto too_early = [&](Place partner) {
      return problem.event_at[partner] < problem.event_at[place] || time_at[partner] < problem.counted_from ||
             elapsed(time, time_at[partner]) < delay;
    };
    while (first < opposite.end && too_early(first)) ++first;
    end = std::max(end, first);
    while (end < opposite.end && elapsed(time, time_at[end]) <= reach) ++end;
    later_step = std::max(later_step, first);
    while (by_tick && later_step < end && time_at[later_step] == time) ++later_step;
    same_step += later_step - first;
    problem.partners[place] = {later_step, end};
  }
  return same_step;
}

}  // namespace

Problem make_problem(std::span<const TraceEvent> events, Interval interval, StepRule step,
                     Time counted_from) {
  if (events.size() > kMostEvents) throw std::length_error("the offline solvers take fewer than 2^32 events");
  Problem problem{.events = events, .interval = interval, .step = step, .counted_from = counted_from};
  problem.event_at.resize(events.size());
  problem.partners.resize(events.size());
  std::vector<Time> time_at(events.size());
  const std::vector<Place> starts = sort_by_group(problem, time_at);

  problem.same_step_results = tbb::parallel_reduce(
      tbb::blocked_range<std::size_t>(0, starts.size() / 2), std::uint64_t{0},
      [&](const tbb::blocked_range<std::size_t>& keys, std::uint64_t same_step) {
        for (std::size_t key = keys.begin(); key < keys.end(); ++key) {
          const PlaceRange left{starts[2 * key], starts[2 * key + 1]};
          const PlaceRange right{starts[2 * key + 1], starts[2 * key + 2]};
          same_step += link(problem, time_at, Side::Left, left, right);
          same_step += link(problem, time_at, Side::Right, right, left);
        }
        return same_step;
      },
      std::plus<>{});
  return problem;
}

}  // namespace spillway::offline
