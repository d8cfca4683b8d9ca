// PROB's rank times one of each tuple's own attributes. The lowest goes; on a tie, the oldest.
//
// As in PROB, ranks only rise, so a remembered one is brought up to date only when it is the lowest.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway {

template <class Frequencies, double Attributes::*Factor>
class ScaledProb : public JoinHooks {
 public:
  explicit ScaledProb(const JoinSetup& setup) : frequencies_(setup) {}

  void prefetch(std::uint64_t hash) const { frequencies_.prefetch(hash); }
  void observe(const Arrival& arrival, const HeldTuples& /*held*/) { frequencies_.observe(arrival); }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    grown_to(factors_, slot) = arrival.attributes.*Factor;
    tuples_[arrival.side].push(slot, rank(slot, held));
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) { tuples_[held[slot].side].erase(slot); }

  Slot victim(Pool pool, const HeldTuples& held) {
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest() : static_cast<Side>(pool);
      const auto [remembered, slot] = tuples_[side].top();
      const Rank current = rank(slot, held);
      if (remembered >= current) return slot;
      tuples_[side].update(slot, current);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return frequencies_.bytes() + bytes_of(factors_) + tuples_[Side::Left].bytes() +
           tuples_[Side::Right].bytes();
  }

 private:
  using Rank = std::pair<double, std::uint64_t>;  // partners × factor, and the order of arrival

  [[nodiscard]] Rank rank(Slot slot, const HeldTuples& held) const {
    const HeldTuple& tuple = held[slot];
    return {static_cast<double>(frequencies_.partners(held.hash(tuple.key), tuple.side)) * factors_[slot],
            tuple.sequence};
  }

  [[nodiscard]] Side side_of_lowest() const {
    if (tuples_[Side::Left].empty()) return Side::Right;
    if (tuples_[Side::Right].empty()) return Side::Left;
    const auto comparable = [&](Side side) {
      const auto [value, sequence] = tuples_[side].top().rank;
      return Rank{value * static_cast<double>(frequencies_.total(other(side))), sequence};
    };
    return comparable(Side::Left) < comparable(Side::Right) ? Side::Left : Side::Right;
  }

  Frequencies frequencies_;
  PerSide<IndexedHeap<Rank>> tuples_;
  std::vector<double> factors_;  // by slot
};

}  // namespace spillway
