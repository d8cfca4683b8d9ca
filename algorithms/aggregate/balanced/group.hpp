// One group's open pane, and the two ways in which its tuples are dealt out to the candidates.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include <spillway/algorithms/aggregate/balanced/feature_state.hpp>
#include <spillway/core/aggregate/windows.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway::balanced {

// The squared errors of past trials under either way of dealing, which fade.
struct Record {
  double steered = 0;
  double even = 0;
  double panes = 0;

  void add(double of_steered, double of_even, double memory) {
    panes = std::min(panes + 1, memory);
    steered += (of_steered - steered) / panes;
    even += (of_even - even) / panes;
  }
};

struct Dealer {
  std::array<Takers, FeatureState::kBands> takers;  // like values make up for each other's rounding
  std::int32_t turn = 0;

  void restart(Random& random) {
    for (Takers& band : takers) band = Takers(random.next());
    turn = 0;
  }
};

struct Group {
  Holdings weights;
  std::array<Dealer, kDeals> dealers;
  std::optional<Pane> pane;
  std::uint64_t in_pane = 0;
  std::uint64_t last_plan = 0;
  std::uint64_t next_plan = 0;
  double pane_size = 0;     // a running mean over the earlier panes
  double seen = 0;          // up to the length of its memory
  double importance = 1;    // a running mean
  double extra_weight = 0;  // of the tuples since the last plan, beyond one each
  Record record;
  float stiffness = 1;  // what an uneven count costs, beside an uneven sum
  std::uint8_t chosen = 0;
  std::uint8_t since_trial = 0;
  bool is_steered = false;
  bool is_tilted = false;
  bool is_trial = true;
  bool is_by_chance = false;

  // Each of these two returns a mask of the candidates that took the tuple.
  Ranks deal_in_turn(Deal deal, std::span<FeatureState> states, double probability, double weight) {
    Dealer& dealer = dealers[deal];
    const std::int32_t takers = dealer.takers[0].next(probability);
    const Ranks takes = ((kInOrder - dealer.turn) & (kCandidates - 1)) < takers;
    dealer.turn = (dealer.turn + takers) & (kCandidates - 1);
    if (is_trial) give(deal, takes, states, weight);
    return takes;
  }

  // The lowest scores are those of the candidates whose squared errors the tuple lowers most.
  Ranks deal_to_lowest(Deal deal, std::span<FeatureState> states, double probability, double weight) {
    // The 1 keeps a pane's first scores from being zeros, whose last bits a CPU may be set to ignore.
    PerCandidate scores = 1 + weights.dealt[deal] * stiffness;
    for (const FeatureState& state : states) scores += state.sums.dealt[deal] * state.distance;
    const std::int32_t takers = dealers[deal].takers[states.empty() ? 0 : states[0].band()].next(probability);
    const Ranks takes = lowest(scores, takers);
    give(deal, takes, states, weight);
    return takes;
  }

  void give(Deal deal, Ranks takes, std::span<FeatureState> states, double weight) {
    const auto own = static_cast<float>(weight);
    weights.dealt[deal] += where(takes, own);
    for (FeatureState& state : states) state.sums.dealt[deal] += where(takes, own * state.distance);
  }
};

}  // namespace spillway::balanced
