// The lower end of the price bracket: goes through the piece in time, and whenever too many tuples are
// held, drops the one whose best remaining stay has the least surplus at the given prices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {

class PricedScheduler {
 public:
  PricedScheduler(const Problem& problem, const Piece& piece, Chains chains);

  // `price_before` is as LagrangianBound::prices_so_far gives it.
  [[nodiscard]] Solution schedule(std::span<const double> price_before) const;

 private:
  class Walk;

  struct Entrant {
    std::uint32_t candidate;
    std::uint32_t chain;
  };

  const Problem& problem_;
  Piece piece_;
  bool plans_;
  bool slides_;
  std::vector<Entrant> by_arrival_;
  std::uint32_t chains_ = 0;
  std::uint32_t longest_stay_ = 0;
};

}  // namespace spillway::offline
