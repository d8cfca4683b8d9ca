#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/problem.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway::offline {
namespace {

std::size_t group_of(const TraceEvent& event) {
  return 2 * std::size_t{event.key} + static_cast<std::size_t>(event.side);
}

// Fills `event_at`, and returns the place at which each group starts, with the end after them.
std::vector<Place> sort_by_group(Problem& problem) {
  std::size_t keys = 0;
  for (const TraceEvent& event : problem.events) keys = std::max(keys, std::size_t{event.key} + 1);
  std::vector<Place> starts(2 * keys + 2);
  for (const TraceEvent& event : problem.events) ++starts[group_of(event) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t event = 0; event < problem.events.size(); ++event) {
    problem.event_at[starts[group_of(problem.events[event]) + 1]++] = event;
  }
  starts.pop_back();
  return starts;
}

// By place. Where the smaller weight counts, none counts for more than the heaviest of its key's other side,
// so it is cut to that, and a lone outlier does not coarsen the scale for all.
std::vector<double> useful_weights(const Problem& problem, std::span<const Place> starts) {
  std::vector<double> weights;
  weights.reserve(problem.events.size());
  for (const std::uint32_t event : problem.event_at) weights.push_back(problem.weights[event]);
  if (problem.pair_worth != PairWorth::Smaller) return weights;
  for (std::size_t left = 0; left + 2 < starts.size(); left += 2) {
    PerSide<double> heaviest;
    for (Place place = starts[left]; place < starts[left + 2]; ++place) {
      double& most = heaviest[place < starts[left + 1] ? Side::Left : Side::Right];
      most = std::max(most, weights[place]);
    }
    for (Place place = starts[left]; place < starts[left + 2]; ++place)
      weights[place] = std::min({weights[place], heaviest[Side::Left], heaviest[Side::Right]});
  }
  return weights;
}

// Scales by a power of ten that makes every weight whole, if one fits; otherwise as finely as fits.
void round_weights(Problem& problem, std::span<const double> weights) {
  constexpr double kMaxGain = 1U << 28U;
  constexpr double kSlack = 1e-15;  // for 0.07 × 100, which is not 7 in binary
  const double heaviest = std::max(std::ranges::max(weights), 1e-290);
  const auto is_whole = [](double value) { return std::abs(value - std::round(value)) <= value * kSlack; };
  double scale = 1;
  while (heaviest * scale <= kMaxGain &&
         !std::ranges::all_of(weights, [&](double weight) { return is_whole(weight * scale); })) {
    scale *= 10;
  }
  if (heaviest * scale > kMaxGain) scale = std::ldexp(1.0, std::ilogb(kMaxGain / heaviest));
  problem.gains_per_weight = scale;
  problem.weight_at.reserve(problem.events.size());
  for (const double weight : weights) {
    // A product that underflows must not pass for zero.
    const double scaled = weight > 0 ? std::max(weight * scale, 0.5) : 0;
    problem.weight_at.push_back(
        static_cast<std::uint32_t>(is_whole(scaled) ? std::round(scaled) : std::ceil(scaled)));
  }
  if (problem.pair_worth != PairWorth::Mean) return;
  problem.gains_per_weight *= 2;  // a sum stays whole, where a mean would not
  problem.weight_before.reserve(weights.size() + 1);
  problem.weight_before.push_back(0);
  for (const std::uint32_t weight : problem.weight_at)
    problem.weight_before.push_back(problem.weight_before.back() + weight);
}

// Finds the partners of one group among the opposite one. Returns the gain made within steps.
Gain link(Problem& problem, std::span<const Time> time_at, Side side, PlaceRange own, PlaceRange opposite) {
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
    same_step += problem.gain(place, {first, later_step});
    problem.partners[place] = {later_step, end};
  }
  return same_step;
}

// The same for one key, where a left tuple's one partner is the first right one in its interval. That never
// moves back from one left tuple to the next, so those that share it are neighbours.
Gain link_first(Problem& problem, std::span<const Time> time_at, PlaceRange left, PlaceRange right) {
  Gain same_step = 0;
  Place partner = right.first;
  for (Place place = left.first; place < left.end; ++place) {
    const auto gap = [&] { return Int128{time_at[partner]} - time_at[place]; };
    while (partner < right.end && gap() < problem.interval.lower) ++partner;
    if (partner == right.end || gap() > problem.interval.upper) continue;
    problem.first_partner[problem.event_at[place]] = problem.event_at[partner];
    const bool left_waits = problem.event_at[place] < problem.event_at[partner];
    const Place later = left_waits ? partner : place;
    const Place earlier = left_waits ? place : partner;
    if (time_at[later] < problem.counted_from) continue;
    if (problem.step == StepRule::Tick && gap() == 0) {
      same_step += problem.gain(earlier, {later, later + 1});
    } else {
      PlaceRange& met = problem.partners[earlier];
      met = {met.empty() ? later : met.first, later + 1};
    }
  }
  return same_step;
}

// A key's bytes are shared by no more tuples than can have a partner ahead at once.
void share_key_bytes(Problem& problem, PlaceRange key) {
  std::vector<std::pair<std::uint32_t, int>> changes;
  for (Place place = key.first; place < key.end && problem.variant.key_bytes > 0; ++place) {
    if (problem.partners[place].empty()) continue;
    changes.emplace_back(problem.event_at[place], 1);
    changes.emplace_back(problem.event_at[problem.partners[place].end - 1], -1);
  }
  std::ranges::sort(changes);
  int most = 1;
  for (int wanting = 0; const auto& [event, change] : changes) most = std::max(most, wanting += change);
  for (Place place = key.first; place < key.end; ++place)
    problem.least_size_at[place] = problem.variant.sizes[problem.event_at[place]] +
                                   problem.variant.key_bytes / static_cast<std::size_t>(most);
}

// Returns the gain made within steps.
Gain link_all(Problem& problem, std::span<const Place> starts, std::span<const Time> time_at) {
  std::atomic<Gain> sum = 0;
  for_ranges_in_parallel(starts.size() / 2, [&](std::size_t first, std::size_t end) {
    Gain same_step = 0;
    for (std::size_t key = first; key < end; ++key) {
      const PlaceRange left{starts[2 * key], starts[2 * key + 1]};
      const PlaceRange right{starts[2 * key + 1], starts[2 * key + 2]};
      same_step += problem.variant.match == Match::First
                       ? link_first(problem, time_at, left, right)
                       : link(problem, time_at, Side::Left, left, right) +
                             link(problem, time_at, Side::Right, right, left);
      if (problem.is_sized()) share_key_bytes(problem, {left.first, right.end});
    }
    sum += same_step;
  });
  return sum;
}

}  // namespace

Problem make_problem(std::span<const TraceEvent> events, Interval interval, StepRule step, Time counted_from,
                     std::span<const double> weights, PairWorth pair_worth, Variant variant) {
  if (events.size() > kMaxEvents) throw std::length_error("the offline solvers take fewer than 2^32 events");
  Problem problem{.events = events,
                  .interval = interval,
                  .step = step,
                  .counted_from = counted_from,
                  .pair_worth = pair_worth,
                  .variant = variant};
  if (variant.match == Match::First) problem.first_partner.assign(events.size(), kNoEvent);
  problem.least_size_at.resize(variant.sizes.size());
  problem.event_at.resize(events.size());
  std::vector<Place> starts;
  std::vector<Time> time_at;
  both_in_parallel([&] { starts = sort_by_group(problem); },
                   [&] {
                     problem.partners.resize(events.size());
                     time_at.resize(events.size());
                   });
  for_many_in_parallel(events.size(),
                       [&](std::size_t place) { time_at[place] = events[problem.event_at[place]].time; });

  // The pairs are counted before any is weighed, since how that is done depends on how many there are.
  problem.same_step_gain = link_all(problem, starts, time_at);
  auto pairs = static_cast<double>(problem.same_step_gain);
  double visits = 0;  // if a schedule looked at all of a tuple's partners whenever one came
  for (const PlaceRange partners : problem.partners) {
    pairs += partners.size();
    visits += static_cast<double>(partners.size()) * partners.size();
  }
  problem.has_many_pairs =
      std::max(pairs, visits / (4 * kManyPartners)) > static_cast<double>(kManyPartners * events.size());
  if (weights.empty()) return problem;
  problem.weights = weights;
  round_weights(problem, useful_weights(problem, starts));
  if (pair_worth == PairWorth::Smaller && problem.has_many_pairs) problem.minima.emplace(problem.weight_at);
  if (problem.same_step_gain > 0) problem.same_step_gain = link_all(problem, starts, time_at);
  return problem;
}

}  // namespace spillway::offline
