// Spillway's own policy: it drops the tuple that promises the fewest results per unit of time held, and
// learns that from the past alone. The measure follows the hit density of Beckmann, Chen and Cidon's LHD
// cache policy (NSDI 2018).
//
// Ranks change with time, so the heap's are a little stale. Each is refreshed in turn, when its tuple first
// matches, and before it is dropped.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/join/adaptive/forecaster.hpp>
#include <spillway/algorithms/join/adaptive/result_worth.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway {

class Adaptive : public JoinHooks {
 public:
  static constexpr JoinPolicyInfo kInfo{
      .name = "adaptive", .summary = "learns what is worth keeping, by key, age, timetable and class"};
  static constexpr StoreFor<Adaptive> kStore{StoreKind::Linked};

  explicit Adaptive(const JoinSetup& setup)
      : config_(setup.config),
        interval_(setup.config.interval),
        is_split_(setup.config.split == Split::Even),
        forecaster_(with_likely_tuples(setup.config)),
        worth_(setup.config.weight_of) {}

  void prefetch(std::uint64_t hash) const { forecaster_.prefetch(hash); }

  void observe(const Arrival& arrival, const HeldTuples& held) {
    const adaptive::Profile profile = forecaster_.observe(arrival);
    arrival_ = {worth_.of(arrival), profile.row, false};
    if (config_.has_own_sizes())
      arrival_.worth /= static_cast<float>(config_.cost_of(arrival.attributes.size));
    arrival_rank_ = interval_.waits(arrival.side) ? arrival_.worth * forecaster_.rank(profile) : 0;
    mark_partners(arrival, held);
    if (arrival.sequence % kEventsPerRefresh == 0 || forecaster_.follows_timetable()) {
      next_refresh_ = next_refresh_ + 1 < notes_.size() ? next_refresh_ + 1 : 1;
      if (held.holds(next_refresh_)) refresh(next_refresh_, held);
    }
  }

  [[nodiscard]] bool refuses(const Arrival& arrival, Pool /*pool*/, const HeldTuples& /*held*/) {
    const Heap& heap = heap_of(arrival.side);
    return heap.empty() || arrival_rank_ <= heap.top().rank;
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    grown_to(notes_, slot) = arrival_;
    heap_of(arrival.side).push(slot, arrival_rank_);
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) { heap_of(held[slot].side).erase(slot); }

  Slot victim(Pool pool, const HeldTuples& held) {
    constexpr int kMaxRechecks = 8;
    Heap& heap = heap_of(pool == Pool::Right ? Side::Right : Side::Left);
    for (int check = 0; check < kMaxRechecks; ++check) {
      const auto [stale, slot] = heap.top();
      const float rank = rank_of(slot, held);
      if (rank <= stale) break;
      heap.update(slot, rank);
      if (heap.top().id == slot) break;
    }
    return heap.top().id;
  }

  void resized(std::size_t memory) {
    if (!config_.limits_bytes()) forecaster_.resize(memory);
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return forecaster_.bytes() + bytes_of(notes_) + heaps_[Side::Left].bytes() + heaps_[Side::Right].bytes();
  }

 private:
  using Heap = IndexedHeap<float>;
  static constexpr std::uint64_t kEventsPerRefresh = 4;

  struct Note {
    float worth = 1;
    adaptive::ClassTable::Row row = 0;
    bool has_matched = false;
  };

  // Its tables go by a count of tuples, and under a limit in bytes must stay a small part of that.
  static JoinConfig with_likely_tuples(JoinConfig config) {
    constexpr std::size_t kUsualBytes = 1024;
    const std::size_t bytes = std::min(config.bytes.value_or(kUnlimited), config.budget.value_or(kUnlimited));
    if (bytes != kUnlimited) config.memory = std::min(config.memory, bytes / kUsualBytes);
    if (bytes == kUnlimited && config.limits_bytes()) config.memory = kUnlimited;
    return config;
  }

  Heap& heap_of(Side side) { return heaps_[is_split_ ? side : Side::Left]; }

  [[nodiscard]] float rank_of(Slot slot, const HeldTuples& held) const {
    const Note& note = notes_[slot];
    const std::uint64_t hash = held.hash(held[slot].key);
    const Side side = held[slot].side;
    return note.worth * forecaster_.rank({hash, held.age(slot), side, note.has_matched, note.row,
                                          forecaster_.key_rate(hash, side)});
  }

  [[gnu::noinline]] void refresh(Slot slot, const HeldTuples& held) {
    // Moving in the heap costs more than ranking, and a small change seldom matters.
    constexpr float kWorthMoving = 1.0F / 16;
    const float rank = rank_of(slot, held);
    Heap& heap = heap_of(held[slot].side);
    if (std::abs(rank - heap.rank(slot)) > kWorthMoving * rank) heap.update(slot, rank);
  }

  // Older tuples match first, so those that just had their first result are the newest that are ripe.
  void mark_partners(const Arrival& arrival, const HeldTuples& held) {
    constexpr int kMaxUnripe = 64;
    const Side side = other(arrival.side);
    const KeySlot key = held.key_of_arrival();
    int unripe = 0;
    for (Slot slot = held.group(key, side).newest; slot != kNoSlot && !notes_[slot].has_matched;
         slot = held[slot].in_group.older) {
      if (held.age(slot) >= interval_.delay(side)) {
        notes_[slot].has_matched = true;
        refresh(slot, held);
      } else if (++unripe == kMaxUnripe) {
        return;
      }
    }
  }

  JoinConfig config_;
  Interval interval_;
  bool is_split_;
  adaptive::Forecaster forecaster_;
  adaptive::ResultWorth worth_;
  PerSide<Heap> heaps_;  // a shared pool uses only the first
  std::vector<Note> notes_;
  Note arrival_;
  float arrival_rank_ = 0;
  Slot next_refresh_ = 0;
};

}  // namespace spillway
