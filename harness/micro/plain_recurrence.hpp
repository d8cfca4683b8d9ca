#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/static_join.hpp>

namespace spillway {

// Static MAX-subset for two relations as Das, Gehrke and Riedewald state it, for the solver to be measured
// against. It takes the obvious savings: one row of the table, each key's gains worked out once, and no
// more tuples tried than a key has, or than the keys so far have.
inline std::vector<std::uint64_t> plain_recurrence(std::span<const offline::Component> components,
                                                   std::size_t most) {
  std::vector<std::uint64_t> best(most + 1);
  std::vector<std::uint64_t> gains;
  std::size_t filled = 0;
  for (const offline::Component& component : components) {
    const std::size_t fewer = std::min(component[0], component[1]);
    if (fewer == 0) continue;
    const std::size_t tuples = std::min(most, std::size_t{component[0]} + component[1]);
    gains.resize(tuples + 1);
    for (std::size_t taken = 0; taken <= tuples; ++taken) {
      const std::size_t from_one = std::min(taken / 2, fewer);
      gains[taken] = from_one * (taken - from_one);
    }
    for (const std::size_t end = std::min(most, filled + tuples); filled < end; ++filled)
      best[filled + 1] = best[filled];
    for (std::size_t keep = filled; keep > 0; --keep) {
      std::uint64_t largest = 0;
      for (std::size_t taken = 0; taken <= std::min(keep, tuples); ++taken)
        largest = std::max(largest, best[keep - taken] + gains[taken]);
      best[keep] = largest;
    }
  }
  for (; filled < most; ++filled) best[filled + 1] = best[filled];
  return best;
}

}  // namespace spillway
