// Universe sampling: both sides keep the keys in one range of a seeded hash, so a key that is kept makes all
// of its results. The key with the highest hash is the one to go, oldest tuple first.
//
// The range ends wherever the memory does. It narrows with each victim and widens as soon as expiry or a
// larger limit leaves room, so there is no threshold to tune and no slot stands empty. It is the universe
// sampler of Kandula and others, "Quickr".
#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Universe : public JoinHooks {
 public:
  static constexpr JoinPolicyInfo kInfo{.name = "universe",
                                        .summary = "keeps the range of hashed keys that fits"};

  explicit Universe(const JoinSetup& setup) : salt_(Random(setup.config.seed).next()) {}

  // Lower for keys nearer the range's end. Partitions are ranges of the plain hash, so it is mixed again.
  [[nodiscard]] std::uint64_t rank(std::uint64_t hash) const { return ~mix(hash ^ salt_); }

  [[nodiscard]] bool refuses(const Arrival& arrival, Pool pool, const HeldTuples& /*held*/) const {
    const std::uint64_t own = rank(arrival.hash);
    const auto is_below = [&](Side side) {
      return !covers(pool, side) || groups_[side].empty() || own < groups_[side].top().rank;
    };
    return is_below(Side::Left) && is_below(Side::Right);
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    if (held.group_of(slot).size == 1) groups_[arrival.side].push(held[slot].key, rank(arrival.hash));
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    if (held.group_of(slot).size == 1) groups_[held[slot].side].erase(held[slot].key);
  }

  [[nodiscard]] Slot victim(Pool pool, const HeldTuples& held) const {
    const auto lowest = [&](Side side) { return held.group(groups_[side].top().id, side).oldest; };
    for (const Side side : kSides) {
      if (!covers(pool, side) || groups_[side].empty()) return lowest(other(side));
    }
    const std::uint64_t left_rank = groups_[Side::Left].top().rank;
    const std::uint64_t right_rank = groups_[Side::Right].top().rank;
    const Slot left = lowest(Side::Left);
    const Slot right = lowest(Side::Right);
    const bool is_left =
        left_rank == right_rank ? held[left].sequence < held[right].sequence : left_rank < right_rank;
    return is_left ? left : right;
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return groups_[Side::Left].bytes() + groups_[Side::Right].bytes();
  }

  void serialize(StateArchive& archive) { archive(groups_); }

 private:
  std::uint64_t salt_;
  PerSide<IndexedHeap<std::uint64_t>> groups_;
};

}  // namespace spillway
