#pragma once

#include <cstdint>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/hash_table.hpp>

namespace spillway {

// How often each side has carried each key.
template <class Count>
struct BasicKeyCounts {
  HashTable<PerSide<Count>> by_hash;
  PerSide<Count> totals;

  // Returns the key's counts so far.
  const PerSide<Count>& add(std::uint64_t hash, Side side, Count amount = 1) {
    PerSide<Count>& counts = by_hash[hash];
    counts[side] += amount;
    totals[side] += amount;
    return counts;
  }
};

using KeyCounts = BasicKeyCounts<std::uint64_t>;

}  // namespace spillway
