// Splits each gain among the choices that it needs. With any split, each chain alone picks how many of its
// choices to make, and the sum of those surpluses is no less than any choices can earn beyond their costs.
// The best split is a maximum flow, and then the two are equal.
//
// A flow for each round of prices would be slow. So a round only moves each gain towards those of its choices
// that are furthest from paying, as in proportional response (Wu and Zhang, 2007), and minimum cuts finish
// what is left in doubt.
#pragma once

#include <spillway/baselines/offline/closure/choices.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway::offline {

class GainShares {
 public:
  explicit GainShares(const Choices& choices);

  // One round at these costs.
  void respond(std::span<const float> costs);

  // By choice, in the last round: its cost over what it earns, among those of its chain that stand or fall
  // with it. It is worth making below 1.
  [[nodiscard]] std::span<const float> cost_ratios() const { return cost_ratios_; }

  // At least the most that any choices earn beyond these costs. With `cuts` it takes longer, and is nearer.
  [[nodiscard]] Int128 surplus(std::span<const Worth> costs, bool cuts) const;

 private:
  void find_cost_ratios(std::span<const float> costs);

  const Choices& choices_;
  std::vector<float> shares_;   // by need
  std::vector<float> incomes_;  // by choice, in gains
  std::vector<float> cost_ratios_;
};

}  // namespace spillway::offline
