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
#include <spillway/core/support/state_archive.hpp>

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
    // The arrival is the newest, so it wins no tie. One branch that is hard to predict costs less than two.
    const std::uint64_t rank = groups_[side].capped_rank(arrival_, now);
    const bool is_below_rival =
        pool != Pool::Both || Uint128{rank} * frequencies_.total(rival) <
                                  Uint128{groups_[rival].floor(now)} * frequencies_.total(side);
    const bool is_below_own = rank < groups_[side].floor(now);
    return (static_cast<unsigned>(is_below_own) & static_cast<unsigned>(is_below_rival)) != 0;
  }

  template <class Held>
  void admitted(Slot slot, const Arrival& arrival, const Held& held) {
    if (is_sized_) grown_to(costs_, slot) = arrival_cost_;
    if (is_sized_ || held.group_of(slot).size == 1)
      groups_[arrival.side].add(is_sized_ ? slot : held[slot].key, arrival_);
  }

  // Without sizes, whatever leaves is its group's oldest.
  template <class Held>
  void leaving(Slot slot, Departure /*why*/, const Held& held) {
    const HeldTuple& tuple = held[slot];
    if (is_sized_ || tuple.in_group.newer == kNoSlot) {
      groups_[tuple.side].erase(is_sized_ ? slot : tuple.key);
    } else {
      groups_[tuple.side].change(tuple.key, line_of(tuple.in_group.newer, held));
    }
  }

  template <class Held>
  Slot victim(Pool pool, const Held& held) {
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest(held.now()) : static_cast<Side>(pool);
      const FallingRanks::Player& lowest = groups_[side].lowest(held.now());
      const Slot oldest = is_sized_ ? lowest.id : held.group(lowest.id, side).oldest;
      const Line current = line_of(oldest, held);
      if (current.slope == lowest.line.slope) return oldest;
      groups_[side].change(lowest.id, current);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return frequencies_.bytes() + groups_[Side::Left].bytes() + groups_[Side::Right].bytes() +
           bytes_of(costs_);
  }

  [[nodiscard]] std::size_t statistics_growth(std::size_t /*slot*/) const {
    return groups_[Side::Left].growth() + groups_[Side::Right].growth();
  }

  void serialize(StateArchive& archive) { archive(frequencies_, groups_, arrival_, arrival_cost_, costs_); }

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

  Side side_of_lowest(Time now) {
    const FallingRanks::Player& left = groups_[Side::Left].lowest(now);
    const FallingRanks::Player& right = groups_[Side::Right].lowest(now);
    if (left.id == kNoSlot) return Side::Right;
    if (right.id == kNoSlot) return Side::Left;
    const auto order =
        compare_products(groups_[Side::Left].rank(left.line, now), frequencies_.total(Side::Right),
                         groups_[Side::Right].rank(right.line, now), frequencies_.total(Side::Left));
    return (std::is_eq(order) ? left.line.sequence < right.line.sequence : std::is_lt(order)) ? Side::Left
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

  void serialize(StateArchive& archive) { BasicLife::serialize(archive); }
};

struct LifeOracle : BasicLife<OracleFrequencies> {
  static constexpr JoinPolicyInfo kInfo{
      .name = "life-oracle", .summary = "life, knowing the whole trace's key counts", .sees_future = true};
  using BasicLife::BasicLife;
};

}  // namespace spillway
