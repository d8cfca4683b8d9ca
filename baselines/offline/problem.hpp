#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <spillway/baselines/offline/minima_sums.hpp>
#include <spillway/core/join/model.hpp>

namespace spillway::offline {

// An index into the events once they are sorted by key, side and time. A tuple's partners are then
// neighbours.
using Place = std::uint32_t;

struct PlaceRange {
  Place first = 0;
  Place end = 0;

  [[nodiscard]] bool empty() const { return first == end; }
  [[nodiscard]] std::uint32_t size() const { return end - first; }
};

// What a result is worth, given its two tuples' weights.
enum class PairWorth : std::uint8_t {
  Smaller,  // importance
  Mean,     // integrity, where the weights are completeness
};

constexpr double worth_of(PairWorth rule, double one, double two) {
  return rule == PairWorth::Smaller ? std::min(one, two) : (one + two) / 2;
}

// What results are worth, as a whole number: 1 each, or with weights the smaller or the sum of the pair's
// two.
using Gain = std::uint64_t;

inline constexpr std::size_t kMaxEvents = UINT32_MAX - 1;
// With weights, more results than this could overflow a sum of gains.
inline constexpr std::uint64_t kMaxWeightedResults = std::uint64_t{1} << 33U;

inline constexpr std::uint32_t kNoEvent = UINT32_MAX;

// Past this many partners to a tuple, visiting each costs more than the methods that visit none.
inline constexpr std::uint32_t kManyPartners = 128;

// What else sets a join apart. The sizes must outlive the problem.
struct Variant {
  Match match = Match::All;
  std::span<const std::size_t> sizes{};  // by event, what holding it takes; none to count tuples
  std::size_t key_bytes = 0;             // what each key that has a tuple takes besides
};

// A join on a known trace, laid out for the solvers. It does not depend on the memory.
struct Problem {
  std::span<const TraceEvent> events;
  Interval interval;
  StepRule step = StepRule::Tuple;
  Time counted_from = kEarliest;  // results made before this count nowhere

  std::span<const double> weights{};  // by event; none if results are counted
  PairWorth pair_worth = PairWorth::Smaller;
  Variant variant{};

  std::vector<std::uint32_t> event_at{};   // by place
  std::vector<PlaceRange> partners{};      // by place: those in later steps that count
  std::vector<std::uint32_t> weight_at{};  // by place, as gains, rounded up so that upper bounds hold
  std::vector<Gain> weight_before{};       // by place, the sum of those before it; only for PairWorth::Mean
  // By event, under Match::First: each left one's in the exact join.
  std::vector<std::uint32_t> first_partner{};
  // By place: with the least share of its key's bytes that it can bear.
  std::vector<std::size_t> least_size_at{};
  std::optional<MinimaSums<std::uint32_t, Gain>> minima{};  // of `weight_at`, where there are many pairs
  bool has_many_pairs = false;  // for each event, or for the tuples of a few hot keys
  double gains_per_weight = 1;
  Gain same_step_gain = 0;  // pairs within a step cost no memory

  [[nodiscard]] bool is_weighted() const { return !weights.empty(); }

  [[nodiscard]] bool is_sized() const { return !variant.sizes.empty(); }
  // With no other tuple of its key held.
  [[nodiscard]] std::size_t size_alone(Place tuple) const {
    return variant.sizes[event_at[tuple]] + variant.key_bytes;
  }

  [[nodiscard]] Gain gain(Place tuple, PlaceRange met) const {
    if (!is_weighted()) return met.size();
    if (pair_worth == PairWorth::Mean)
      return Gain{weight_at[tuple]} * met.size() + (weight_before[met.end] - weight_before[met.first]);
    if (minima && met.size() > 2 * kManyPartners) return (*minima)(weight_at[tuple], met.first, met.end);
    Gain sum = 0;
    for (Place partner = met.first; partner < met.end; ++partner)
      sum += std::min(weight_at[tuple], weight_at[partner]);
    return sum;
  }

  [[nodiscard]] bool ends_step(std::size_t event) const {
    return step == StepRule::Tuple || event + 1 == events.size() ||
           events[event + 1].time != events[event].time;
  }
};

// The events must be in time order, at most kMaxEvents, and outlive the problem, as must the
// weights, which are finite and not negative.
Problem make_problem(std::span<const TraceEvent> events, Interval interval, StepRule step,
                     Time counted_from = kEarliest, std::span<const double> weights = {},
                     PairWorth pair_worth = PairWorth::Smaller, Variant variant = {});

}  // namespace spillway::offline
