#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/pairing_heaps.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

// Orders tuples by P(x) × a factor of their own ÷ their cost; on a tie, the oldest is lowest.
//
// A key's tuples keep their order as its count grows, so only each group's lowest is ranked. As in PROB,
// ranks only rise, so a remembered one is brought up to date only when it is the lowest.
template <class Frequencies>
class ScaledRanks {
 public:
  explicit ScaledRanks(const JoinConfig& config) : config_(config) {}

  // Whether an arrival with that many partners would be the lowest.
  [[nodiscard]] bool is_below_all(const Arrival& arrival, double factor, double partners, Pool pool,
                                  const Frequencies& frequencies) const {
    const double value = scaled(partners, scale_of(arrival, factor));
    const Side rival = other(arrival.side);
    if (!groups_[arrival.side].empty() && value >= groups_[arrival.side].top().rank.value) return false;
    return pool != Pool::Both || groups_[rival].empty() ||
           value * static_cast<double>(frequencies.total(rival)) < comparable(rival, frequencies).value;
  }

  void add(Slot slot, const Arrival& arrival, double factor, const HeldTuples& held,
           const Frequencies& frequencies) {
    const KeySlot key = held[slot].key;
    Slot& least = grown_to(least_, key)[arrival.side];
    const bool is_new = least == kNoSlot;
    least = scales_.push(least, slot, {scale_of(arrival, factor), arrival.sequence});
    if (least != slot) return;
    const Rank rank = lowest_of(key, arrival.side, held, frequencies).second;
    is_new ? groups_[arrival.side].push(key, rank) : groups_[arrival.side].update(key, rank);
  }

  void remove(Slot slot, const HeldTuples& held) {
    const HeldTuple& tuple = held[slot];
    Slot& least = least_[tuple.key][tuple.side];
    least = scales_.erase(least, slot);
    if (least == kNoSlot) groups_[tuple.side].erase(tuple.key);
  }

  Slot lowest(Pool pool, const HeldTuples& held, const Frequencies& frequencies) {
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest(frequencies) : static_cast<Side>(pool);
      const auto [remembered, key] = groups_[side].top();
      const auto [slot, current] = lowest_of(key, side, held, frequencies);
      if (!(remembered < current)) return slot;
      groups_[side].update(key, current);
    }
  }

  // For when counts have fallen.
  void rerank(const HeldTuples& held, const Frequencies& frequencies) {
    for (const Side side : kSides)
      groups_[side].rerank([&](KeySlot key) { return lowest_of(key, side, held, frequencies).second; });
  }

  [[nodiscard]] std::size_t bytes() const {
    return scales_.bytes() + bytes_of(least_) + groups_[Side::Left].bytes() + groups_[Side::Right].bytes();
  }

  void serialize(StateArchive& archive) { archive(groups_, scales_, least_); }

 private:
  struct Rank {
    double value;  // not negative, so ordered as its bits are
    std::uint64_t sequence;

    [[nodiscard]] Uint128 packed() const {
      return Uint128{std::bit_cast<std::uint64_t>(value)} << 64U | sequence;
    }
    bool operator<(const Rank& rival) const { return packed() < rival.packed(); }
  };

  // With sizes it is minus a divisor, so that equal fractions such as 1/3 and 2/6 tie exactly.
  [[nodiscard, gnu::always_inline]] double scale_of(const Arrival& arrival, double factor) const {
    return is_sized_ ? -static_cast<double>(config_.cost_of(arrival.attributes.size)) / factor : factor;
  }
  [[nodiscard]] double scaled(double partners, double scale) const {
    return std::abs(is_sized_ ? partners / scale : partners * scale);
  }

  // Without partners, all of a group's tuples tie.
  [[nodiscard]] std::pair<Slot, Rank> lowest_of(KeySlot key, Side side, const HeldTuples& held,
                                                const Frequencies& frequencies) const {
    const auto partners = static_cast<double>(frequencies.partners(key, side, held));
    const Slot slot = partners > 0 ? least_[key][side] : held.group(key, side).oldest;
    return {slot, {scaled(partners, scales_.rank(slot).first), held[slot].sequence}};
  }

  [[nodiscard]] Rank comparable(Side side, const Frequencies& frequencies) const {
    const auto [value, sequence] = groups_[side].top().rank;
    return {value * static_cast<double>(frequencies.total(other(side))), sequence};
  }

  [[nodiscard]] Side side_of_lowest(const Frequencies& frequencies) const {
    if (groups_[Side::Left].empty()) return Side::Right;
    if (groups_[Side::Right].empty()) return Side::Left;
    return comparable(Side::Left, frequencies) < comparable(Side::Right, frequencies) ? Side::Left
                                                                                      : Side::Right;
  }

  JoinConfig config_;
  bool is_sized_ = config_.has_own_sizes();
  PerSide<IndexedHeap<Rank>> groups_;
  PairingHeaps<std::pair<double, std::uint64_t>> scales_;  // a heap for each group
  std::vector<PerSide<Slot>> least_;                       // by key: their tops
};

}  // namespace spillway
