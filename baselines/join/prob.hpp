// PROB drops the tuple whose key the other side is least likely to carry; on a tie, the oldest.
// Das, Gehrke and Riedewald, "Approximate Join Processing Over Data Streams" (SIGMOD 2003).
//
// The tuples of one side and key share a rank, so each side keeps a heap of groups. A group's rank only
// rises, so the heap may hold an old one: only the top is brought up to date, and only when a victim is
// needed. Hot keys then cost no heap work at all. With sizes, each tuple has a rank of its own.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include <spillway/baselines/join/frequencies.hpp>
#include <spillway/baselines/join/scaled_ranks.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

template <class Frequencies>
class BasicProb : public JoinHooks {
 public:
  explicit BasicProb(const JoinSetup& setup)
      : frequencies_(setup), by_size_(setup.config), is_sized_(setup.config.has_own_sizes()) {}

  void prefetch(std::uint64_t hash) const { frequencies_.prefetch(hash); }

  void observe(const Arrival& arrival, const HeldTuples& held) {
    arrival_partners_ = frequencies_.observe(arrival);
    if constexpr (requires { frequencies_.was_scaled_down(); }) {
      if (!frequencies_.was_scaled_down()) return;
      by_size_.rerank(held, frequencies_);
      for (const Side side : kSides) groups_[side].rerank([&](KeySlot key) { return rank(key, side, held); });
    }
  }

  [[nodiscard]] bool refuses(const Arrival& arrival, Pool pool, const HeldTuples& /*held*/) const {
    if (is_sized_)
      return by_size_.is_below_all(arrival, 1, static_cast<double>(arrival_partners_), pool, frequencies_);
    const Side side = arrival.side;
    const Side rival = other(side);
    if (!groups_[side].empty() && arrival_partners_ >= groups_[side].top().rank.partners) return false;
    return pool != Pool::Both || groups_[rival].empty() ||
           comparable(arrival_partners_, side) < comparable(groups_[rival].top().rank.partners, rival);
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    if (is_sized_) return add_by_size(slot, arrival, held);
    if (held.group_of(slot).size == 1) {
      groups_[arrival.side].push(held[slot].key, {arrival_partners_, arrival.sequence});
    }
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    if (is_sized_) return remove_by_size(slot, held);
    if (held.group_of(slot).size == 1) groups_[held[slot].side].erase(held[slot].key);
  }

  Slot victim(Pool pool, const HeldTuples& held) {
    if (is_sized_) return lowest_by_size(pool, held);
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest() : static_cast<Side>(pool);
      const auto [remembered, key] = groups_[side].top();
      const Rank current = rank(key, side, held);
      if (!(remembered < current)) return held.group(key, side).oldest;
      groups_[side].update(key, current);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return frequencies_.bytes() +
           (is_sized_ ? by_size_.bytes() : groups_[Side::Left].bytes() + groups_[Side::Right].bytes());
  }

 private:
  using Count = typename Frequencies::Count;
  using Product = std::conditional_t<std::is_integral_v<Count>, Uint128, double>;

  struct Rank {
    Count partners;
    std::uint64_t oldest;

    // One wide comparison has no branch. Doubles from zero up are ordered as their bits are.
    [[nodiscard]] Uint128 packed() const {
      return Uint128{std::bit_cast<std::uint64_t>(partners)} << 64U | oldest;
    }
    bool operator<(const Rank& rival) const { return packed() < rival.packed(); }
  };

  // Out of line, so that the loop without sizes stays small.
  [[gnu::noinline]] void add_by_size(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    by_size_.add(slot, arrival, 1, held, frequencies_);
  }
  [[gnu::noinline]] void remove_by_size(Slot slot, const HeldTuples& held) { by_size_.remove(slot, held); }
  [[gnu::noinline]] Slot lowest_by_size(Pool pool, const HeldTuples& held) {
    return by_size_.lowest(pool, held, frequencies_);
  }

  [[nodiscard]] Rank rank(KeySlot key, Side side, const HeldTuples& held) const {
    return {frequencies_.partners(held.hash(key), side), held[held.group(key, side).oldest].sequence};
  }

  // P(x) over the two sides' common denominator, so that equal fractions tie exactly.
  [[nodiscard]] Product comparable(Count partners, Side side) const {
    return Product{partners} * frequencies_.total(other(side));
  }

  [[nodiscard]] Side side_of_lowest() const {
    if (groups_[Side::Left].empty()) return Side::Right;
    if (groups_[Side::Right].empty()) return Side::Left;
    const Rank& left = groups_[Side::Left].top().rank;
    const Rank& right = groups_[Side::Right].top().rank;
    const Product left_share = comparable(left.partners, Side::Left);
    const Product right_share = comparable(right.partners, Side::Right);
    const bool is_left = left_share == right_share ? left.oldest < right.oldest : left_share < right_share;
    return is_left ? Side::Left : Side::Right;
  }

  Frequencies frequencies_;
  PerSide<IndexedHeap<Rank>> groups_;
  Count arrival_partners_ = 0;
  ScaledRanks<Frequencies> by_size_;
  bool is_sized_;
};

struct Prob : BasicProb<PastFrequencies> {
  static constexpr JoinPolicyInfo kInfo{.name = "prob",
                                        .summary = "drops the key that the other side has sent least"};
  using BasicProb::BasicProb;
};

struct ProbOracle : BasicProb<OracleFrequencies> {
  static constexpr JoinPolicyInfo kInfo{
      .name = "prob-oracle", .summary = "prob, knowing the whole trace's key counts", .sees_future = true};
  using BasicProb::BasicProb;
};

struct ProbDecayed : BasicProb<DecayedFrequencies> {
  static constexpr std::array kParameters{ParameterInfo{
      "half-life", ParameterKind::Duration, "age at which an event counts half (default: four windows)"}};
  static constexpr JoinPolicyInfo kInfo{
      .name = "prob-decayed", .summary = "prob, forgetting old events", .parameters = kParameters};
  using BasicProb::BasicProb;
};

}  // namespace spillway
