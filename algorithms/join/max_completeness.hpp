// Keeps the most complete tuples. An arrival replaces a held tuple only if it is strictly more complete, and
// then the oldest of the least complete. Algorithm 3 of Klein, Hackenbroich and Lehner, "How to Screen a Data
// Stream"; their Equation 10 would let an equal one in too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class MaxCompleteness : public JoinHooks {
 public:
  static constexpr JoinPolicyInfo kInfo{
      .name = "max-completeness", .summary = "keeps the most complete tuples", .needs_completeness = true};

  explicit MaxCompleteness(const JoinSetup& setup)
      : by_tick_(setup.config.step == StepRule::Tick), is_split_(setup.config.split == Split::Even) {}

  bool refuses(const Arrival& arrival, Pool pool, const HeldTuples& /*held*/) {
    const IndexedHeap<Rank>& tuples = tuples_of(pool);
    return tuples.empty() || arrival.attributes.completeness <= tuples.top().rank.first;
  }

  // Under StepRule::Tuple an arrival that would lose a tie has been refused already.
  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    const double completeness = arrival.attributes.completeness;
    if (by_tick_) grown_to(completeness_, slot) = completeness;
    tuples_of(pool_of(arrival.side)).push(slot, {completeness, arrival.sequence | (by_tick_ ? 0 : kSettled)});
    next_sequence_ = arrival.sequence + 1;
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    tuples_of(pool_of(held[slot].side)).erase(slot);
  }

  Slot victim(Pool pool, const HeldTuples& /*held*/) { return tuples_of(pool).top().id; }

  void step_ended(const HeldTuples& held) {
    if (!by_tick_) return;
    const std::uint64_t first = std::exchange(first_of_step_, next_sequence_);
    for (const Side side : kSides) {
      for (Slot slot = held.side(side).newest; slot != kNoSlot && held[slot].sequence >= first;
           slot = held[slot].in_side.older) {
        tuples_of(pool_of(side)).update(slot, {completeness_[slot], held[slot].sequence | kSettled});
      }
    }
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return tuples_[Side::Left].bytes() + tuples_[Side::Right].bytes() + bytes_of(completeness_);
  }

  void serialize(StateArchive& archive) { archive(tuples_, completeness_, first_of_step_, next_sequence_); }

 private:
  using Rank = std::pair<double, std::uint64_t>;  // completeness, and the order in which equals go
  // Puts a tuple that has outlasted its own step behind the arrivals of later ones.
  static constexpr std::uint64_t kSettled = std::uint64_t{1} << 63U;

  IndexedHeap<Rank>& tuples_of(Pool pool) {
    return tuples_[is_split_ ? static_cast<Side>(pool) : Side::Left];
  }

  bool by_tick_;
  bool is_split_;
  PerSide<IndexedHeap<Rank>> tuples_;  // a shared pool uses only the first
  std::vector<double> completeness_;   // by slot, under StepRule::Tick
  std::uint64_t first_of_step_ = 0;
  std::uint64_t next_sequence_ = 0;
};

}  // namespace spillway
