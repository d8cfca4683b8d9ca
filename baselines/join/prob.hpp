// PROB drops the tuple whose key the other side is least likely to carry; on a tie, the oldest.
// Das, Gehrke and Riedewald, "Approximate Join Processing Over Data Streams" (SIGMOD 2003).
//
// Without sizes, the tuples of one side and key share a rank. With them, each tuple has its own.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <spillway/baselines/join/frequencies.hpp>
#include <spillway/baselines/join/prob_ranks.hpp>
#include <spillway/baselines/join/scaled_ranks.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

template <class Frequencies>
class BasicProb : public JoinHooks {
  using Count = typename Frequencies::Count;

 public:
  using Statistics = PerSide<Count>;

  explicit BasicProb(const JoinSetup& setup)
      : frequencies_(setup), by_size_(setup.config), is_sized_(setup.config.has_own_sizes()) {}

  void prefetch(std::uint64_t hash) const { frequencies_.prefetch(hash); }

  template <class Held>
  void observe(const Arrival& arrival, const Held& held) {
    arrival_partners_ = frequencies_.observe(arrival, held);
    if constexpr (requires { frequencies_.was_scaled_down(); }) {
      if (!frequencies_.was_scaled_down()) return;
      if constexpr (kMayHaveSizes<Held>) by_size_.rerank(held, frequencies_);
      for (const Side side : kSides)
        ranks_[side].rerank([&](KeySlot key) { return rank(key, side, held); }, held);
    }
  }

  template <class Held>
  [[nodiscard]] bool refuses(const Arrival& arrival, Pool pool, const Held& /*held*/) const {
    if (kMayHaveSizes<Held> && is_sized_)
      return by_size_.is_below_all(arrival, 1, static_cast<double>(arrival_partners_), pool, frequencies_);
    const Side side = arrival.side;
    const Side rival = other(side);
    // One branch that is hard to predict costs less than two.
    const Product own = comparable(arrival_partners_, side);
    const Product bar = comparable(ranks_[rival].floor().partners, rival);
    return (static_cast<unsigned>(arrival_partners_ < ranks_[side].floor().partners) &
            static_cast<unsigned>(pool != Pool::Both || own < bar)) != 0;
  }

  template <class Held>
  void admitted(Slot slot, const Arrival& arrival, const Held& held) {
    if constexpr (kMayHaveSizes<Held>) {
      if (is_sized_) return add_by_size(slot, Arrival(arrival), held);
    }
    ranks_[arrival.side].admitted(slot, arrival_partners_, held);
  }

  template <class Held>
  void leaving(Slot slot, Departure /*why*/, const Held& held) {
    if constexpr (kMayHaveSizes<Held>) {
      if (is_sized_) return remove_by_size(slot, held);
    }
    ranks_[held[slot].side].leaving(slot, held);
  }

  template <class Held>
  Slot victim(Pool pool, const Held& held) {
    if constexpr (kMayHaveSizes<Held>) {
      if (is_sized_) return lowest_by_size(pool, held);
    }
    for (;;) {
      const Side side = pool == Pool::Both ? side_of_lowest() : static_cast<Side>(pool);
      const KeySlot key = ranks_[side].key_of_floor();
      const Rank current = rank(key, side, held);
      if (!(ranks_[side].floor() < current)) return held.group(key, side).oldest;
      ranks_[side].raise_floor(current, side, held);
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return frequencies_.bytes() +
           (is_sized_ ? by_size_.bytes() : ranks_[Side::Left].bytes() + ranks_[Side::Right].bytes());
  }

  void serialize(StateArchive& archive) { archive(frequencies_, arrival_partners_, ranks_, by_size_); }

 private:
  using Product = std::conditional_t<std::is_integral_v<Count>, Uint128, double>;
  using Rank = typename ProbRanks<Count>::Rank;

  // Out of line, so that the loop without sizes stays small. A copy of the arrival lets its own stay in
  // registers.
  [[gnu::noinline]] void add_by_size(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    by_size_.add(slot, arrival, 1, held, frequencies_);
  }
  [[gnu::noinline]] void remove_by_size(Slot slot, const HeldTuples& held) { by_size_.remove(slot, held); }
  [[gnu::noinline]] Slot lowest_by_size(Pool pool, const HeldTuples& held) {
    return by_size_.lowest(pool, held, frequencies_);
  }

  template <class Held>
  [[nodiscard]] Rank rank(KeySlot key, Side side, const Held& held) const {
    return {frequencies_.partners(key, side, held), held[held.group(key, side).oldest].sequence};
  }

  // P(x) over the two sides' common denominator, so that equal fractions tie exactly.
  [[nodiscard]] Product comparable(Count partners, Side side) const {
    return Product{partners} * frequencies_.total(other(side));
  }

  [[nodiscard]] Side side_of_lowest() const {
    const Rank& left = ranks_[Side::Left].floor();
    const Rank& right = ranks_[Side::Right].floor();
    const Product left_share = comparable(left.partners, Side::Left);
    const Product right_share = comparable(right.partners, Side::Right);
    return static_cast<Side>(static_cast<unsigned>(right_share < left_share) |
                             (static_cast<unsigned>(right_share == left_share) &
                              static_cast<unsigned>(right.oldest < left.oldest)));
  }

  Frequencies frequencies_;
  Count arrival_partners_ = 0;
  PerSide<ProbRanks<Count>> ranks_;
  ScaledRanks<Frequencies> by_size_;
  bool is_sized_;
};

struct Prob : BasicProb<PastFrequencies> {
  static constexpr JoinPolicyInfo kInfo{.name = "prob",
                                        .summary = "drops the key that the other side has sent least"};
  static constexpr StoreFor<Prob> kStore{StoreKind::Statistics};
  using BasicProb::BasicProb;

  void serialize(StateArchive& archive) { BasicProb::serialize(archive); }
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
  static constexpr StoreFor<ProbDecayed> kStore{StoreKind::Statistics};
  using BasicProb::BasicProb;

  void serialize(StateArchive& archive) { BasicProb::serialize(archive); }
};

}  // namespace spillway
