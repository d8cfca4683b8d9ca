// LIFE drops the tuple with the lowest P(x) × remaining lifetime; on a tie, the oldest.
// Das, Gehrke and Riedewald, "Approximate Join Processing Over Data Streams" (SIGMOD 2003).
//
// A group's oldest tuple is its lowest, so only those compete, and the victim is exact. As in PROB, a
// remembered count of partners is a lower bound, and is brought up to date only when its group would lose.
// With sizes every tuple competes, and its slope is the count over its cost, to 32 binary places.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include <spillway/baselines/join/falling_ranks.hpp>
#include <spillway/baselines/join/frequencies.hpp>
#include <spillway/core/join/policy.hpp>

namespace spillway {

template <class Frequencies>
class BasicLife : public JoinHooks {
 public:
  using Statistics = PerSide<std::uint64_t>;

  explicit BasicLife(const JoinSetup& setup)
      : config_(setup.config),
        frequencies_(setup),
        groups_{{FallingRanks(lifetime(setup.config, Side::Left)),
                 FallingRanks(lifetime(setup.config, Side::Right))}} {}

  void prefetch(std::uint64_t hash) const { frequencies_.prefetch(hash); }

  template <class Held>
  void observe(const Arrival& arrival, const Held& held) {
    arrival_cost_ = config_.cost_of(arrival.attributes.size);
    arrival_ = {slope_of(frequencies_.observe(arrival, held), arrival_cost_), arrival.time, arrival.sequence};
  }

  template <class Held>
  bool refuses(const Arrival& arrival, Pool pool, const Held& held) {
    const Time now = held.now();
    const Side side = arrival.side;
    const Side rival = other(side);
    const FallingRanks& own = groups_[side];
    // The arrival is the newest, so it wins no tie.
    const Uint128 rank = own.rank(arrival_, now);
    const KeySlot lowest = groups_[side].lowest(now);
    if (lowest != kNoSlot && rank >= own.rank(own[lowest], now)) return false;
    const KeySlot bar = pool == Pool::Both ? groups_[rival].lowest(now) : kNoSlot;
    return bar == kNoSlot || is_below(arrival_, side, groups_[rival][bar], rival, now);
  }

  template <class Held>
  void admitted(Slot slot, const Arrival& arrival, const Held& held) {
    if (is_sized_) grown_to(costs_, slot) = arrival_cost_;
    if (is_sized_ || held.group_of(slot).size == 1)
      groups_[arrival.side].set(is_sized_ ? slot : held[slot].key, arrival_);
  }

  // Without sizes, whatever leaves is its group's oldest.
  template <class Held>
  void leaving(Slot slot, Departure /*why*/, const Held& held) {
    const HeldTuple& tuple = held[slot];
    if (is_sized_ || tuple.in_group.newer == kNoSlot) {
      groups_[tuple.side].erase(is_sized_ ? slot : tuple.key);
    } else {
      groups_[tuple.side].set(tuple.key, line_of(tuple.in_group.newer, held));
    }
  }

  template <class Held>
  Slot victim(Pool pool, const Held& held) {
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest(held.now()) : static_cast<Side>(pool);
      const KeySlot key = groups_[side].lowest(held.now());
      const Slot oldest = is_sized_ ? key : held.group(key, side).oldest;
      const Line current = line_of(oldest, held);
      if (current.slope == groups_[side][key].slope) return oldest;
      groups_[side].set(key, current);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return frequencies_.bytes() + groups_[Side::Left].bytes() + groups_[Side::Right].bytes() +
           bytes_of(costs_);
  }

 private:
  using Line = FallingRanks::Line;

  // Under StepRule::Tuple a later step may carry the current time, so that time still counts.
  static Age lifetime(const JoinConfig& config, Side side) {
    return config.interval.reach(side) + (config.step == StepRule::Tuple ? 1 : 0);
  }

  [[nodiscard]] std::uint64_t slope_of(std::uint64_t partners, std::size_t cost) const {
    return is_sized_ ? (std::min<std::uint64_t>(partners, UINT32_MAX) << 32U) / cost : partners;
  }

  template <class Held>
  [[nodiscard]] Line line_of(Slot slot, const Held& held) const {
    const HeldTuple& tuple = held[slot];
    return {slope_of(frequencies_.partners(tuple.key, tuple.side, held), is_sized_ ? costs_[slot] : 1),
            tuple.time, tuple.sequence};
  }

  [[nodiscard]] bool is_below(const Line& a, Side side_a, const Line& b, Side side_b, Time now) const {
    const auto order = compare_products(groups_[side_a].rank(a, now), frequencies_.total(side_b),
                                        groups_[side_b].rank(b, now), frequencies_.total(side_a));
    return std::is_eq(order) ? a.sequence < b.sequence : std::is_lt(order);
  }

  Side side_of_lowest(Time now) {
    const KeySlot left = groups_[Side::Left].lowest(now);
    const KeySlot right = groups_[Side::Right].lowest(now);
    if (left == kNoSlot) return Side::Right;
    if (right == kNoSlot) return Side::Left;
    return is_below(groups_[Side::Left][left], Side::Left, groups_[Side::Right][right], Side::Right, now)
               ? Side::Left
               : Side::Right;
  }

  JoinConfig config_;
  bool is_sized_ = config_.has_own_sizes();
  Frequencies frequencies_;
  PerSide<FallingRanks> groups_;
  Line arrival_;
  std::size_t arrival_cost_ = 1;
  std::vector<std::size_t> costs_;  // by slot
};

struct Life : BasicLife<PastFrequencies> {
  static constexpr JoinPolicyInfo kInfo{.name = "life", .summary = "prob's rank times the lifetime left"};
  static constexpr StoreFor<Life> kStore{StoreKind::Statistics};
  using BasicLife::BasicLife;
};

struct LifeOracle : BasicLife<OracleFrequencies> {
  static constexpr JoinPolicyInfo kInfo{
      .name = "life-oracle", .summary = "life, knowing the whole trace's key counts", .sees_future = true};
  using BasicLife::BasicLife;
};

}  // namespace spillway
