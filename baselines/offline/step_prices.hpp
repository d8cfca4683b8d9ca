// How the price of a step's memory moves. Prices change by factors, since they span many orders of magnitude.
// Each step's excess demand is divided by its own recent size, as in RMSProp, so that calm and bursty
// stretches settle alike. These numbers bear on how soon a gap closes, never on whether a bound holds.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace spillway::offline {

inline float price_rate(std::size_t round) {
  constexpr float kFirstRate = 0.35F;
  constexpr float kRoundsToHalfRate = 10;
  return kFirstRate / (1 + static_cast<float>(round) / kRoundsToHalfRate);
}

// From -1 to 1. `excess` is a share of the memory, and the last two are the step's own, from zero.
inline float price_change(float excess, float rate, float& momentum, float& mean_square) {
  constexpr float kMeanSquareKept = 0.8F;
  constexpr float kMinMeanSquare = 0.1F;
  constexpr float kMomentumKept = 0.95F;
  constexpr float kMomentumKeptOnTurning = 0.85F;
  // The tiny terms keep idle steps from decaying into subnormal numbers, which are slow.
  constexpr float kTiny = 1e-15F;
  mean_square = kMeanSquareKept * mean_square + excess * excess + kTiny;
  const float push = rate * excess / std::sqrt(kMinMeanSquare + mean_square) + kTiny;
  momentum = (push * momentum < 0 ? kMomentumKeptOnTurning : kMomentumKept) * momentum + push;
  return std::min(std::max(momentum + push, -1.0F), 1.0F);
}

inline float changed_price(float price, float change) { return price * (2 + change) / (2 - change); }

}  // namespace spillway::offline
