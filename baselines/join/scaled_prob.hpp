// PROB's rank times one of each tuple's own attributes. The lowest goes; on a tie, the oldest.
//
// A key's tuples keep their order as its count grows, so only each group's lowest is ranked. As in PROB,
// ranks only rise, so a remembered one is brought up to date only when it is the lowest.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/pairing_heaps.hpp>

namespace spillway {

template <class Frequencies, double Attributes::*Factor>
class ScaledProb : public JoinHooks {
 public:
  explicit ScaledProb(const JoinSetup& setup) : frequencies_(setup) {}

  void prefetch(std::uint64_t hash) const { frequencies_.prefetch(hash); }
  void observe(const Arrival& arrival, const HeldTuples& /*held*/) { frequencies_.observe(arrival); }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    const KeySlot key = held[slot].key;
    Slot& least = grown_to(least_, key)[arrival.side];
    const bool is_new = least == kNoSlot;
    least = factors_.push(least, slot, {arrival.attributes.*Factor, arrival.sequence});
    if (least != slot) return;
    const Rank rank = lowest_of(key, arrival.side, held).second;
    is_new ? groups_[arrival.side].push(key, rank) : groups_[arrival.side].update(key, rank);
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    const HeldTuple& tuple = held[slot];
    Slot& least = least_[tuple.key][tuple.side];
    least = factors_.erase(least, slot);
    if (least == kNoSlot) groups_[tuple.side].erase(tuple.key);
  }

  Slot victim(Pool pool, const HeldTuples& held) {
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest() : static_cast<Side>(pool);
      const auto [remembered, key] = groups_[side].top();
      const auto [slot, current] = lowest_of(key, side, held);
      if (remembered >= current) return slot;
      groups_[side].update(key, current);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return frequencies_.bytes() + factors_.bytes() + bytes_of(least_) + groups_[Side::Left].bytes() +
           groups_[Side::Right].bytes();
  }

 private:
  using Rank = std::pair<double, std::uint64_t>;  // partners × factor, and the order of arrival

  // Without partners, all of a group's tuples tie.
  [[nodiscard]] std::pair<Slot, Rank> lowest_of(KeySlot key, Side side, const HeldTuples& held) const {
    const auto partners = static_cast<double>(frequencies_.partners(held.hash(key), side));
    const Slot slot = partners > 0 ? least_[key][side] : held.group(key, side).oldest;
    return {slot, {partners * factors_.rank(slot).first, held[slot].sequence}};
  }

  [[nodiscard]] Side side_of_lowest() const {
    if (groups_[Side::Left].empty()) return Side::Right;
    if (groups_[Side::Right].empty()) return Side::Left;
    const auto comparable = [&](Side side) {
      const auto [value, sequence] = groups_[side].top().rank;
      return Rank{value * static_cast<double>(frequencies_.total(other(side))), sequence};
    };
    return comparable(Side::Left) < comparable(Side::Right) ? Side::Left : Side::Right;
  }

  Frequencies frequencies_;
  PerSide<IndexedHeap<Rank>> groups_;
  PairingHeaps<Rank> factors_;        // a heap for each group, by factor alone
  std::vector<PerSide<Slot>> least_;  // by key: their tops
};

}  // namespace spillway
