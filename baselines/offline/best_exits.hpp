#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/problem.hpp>

namespace spillway::offline {

// For tuples with weights and many partners in common, the partner after which each does best to leave.
//
// What a stay earns is a line in the tuple's weight, which bends where that passes a partner's. So the tuples
// are taken from the lightest up, against a tree over the partners whose nodes know their best exit: a
// kinetic segment tree. A heavier tuple never leaves sooner, so a node's best exit passes to its later half
// only once, and all of them take n log n.
class BestExits {
 public:
  using Cost = std::int64_t;

  struct Exit {
    Cost value;  // the gains from the first partner on, less the price up to the exit
    std::uint32_t partner;
  };

  // `prices` has the price up to each partner, and `by_weight` the partners from the lightest up.
  BestExits(std::span<const std::uint32_t> weights, std::span<const std::uint32_t> by_weight,
            std::span<const Cost> prices, PairWorth pair_worth, Cost unit);

  // The weights of successive calls must not fall.
  Exit best(std::uint32_t weight, std::uint32_t first, std::uint32_t end);

 private:
  struct Line {
    Cost slope = 0;
    Cost base = 0;

    [[nodiscard]] Cost at(Cost weight) const { return slope * weight + base; }
    Line operator+(const Line& added) const { return {slope + added.slope, base + added.base}; }
  };

  struct Node {
    Line gains;
    Line best;
    Cost good_through;  // the greatest weight for which `best` holds, here and below
    std::uint32_t partner;
  };

  void combine(std::size_t at);
  void refresh(std::size_t at);
  void raise_weight(std::uint32_t weight);

  std::span<const std::uint32_t> weights_;
  std::span<const std::uint32_t> not_passed_;  // the partners heavier than the tuples so far
  Cost unit_;
  Cost weight_ = 0;
  std::size_t leaves_;
  std::vector<Node> nodes_;  // a binary tree from 1
};

}  // namespace spillway::offline
