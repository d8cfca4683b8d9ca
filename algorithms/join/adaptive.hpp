// Spillway's own policy: it drops the tuple that promises the fewest results per unit of time held, and
// learns that from the past alone. The measure follows the hit density of Beckmann, Chen and Cidon's LHD
// cache policy (NSDI 2018).
//
// Ranks change with time, so the heap's are a little stale. Each is refreshed whenever its tuple's age has
// doubled, when it first matches, and before it is dropped.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/join/adaptive/first_match.hpp>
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
        forecaster_(setup.config, setup.config.limits_bytes() ? 0 : setup.config.memory),
        worth_(setup.config.weight_of) {}

  void prefetch(std::uint64_t hash) const { forecaster_.prefetch(hash); }

  void observe(const Arrival& arrival, const HeldTuples& held) {
    const auto useful = config_.match == Match::First
                            ? adaptive::UsefulLife(arrival, held, forecaster_, config_.interval)
                            : adaptive::UsefulLife();
    const adaptive::ClassTable::Row row = forecaster_.observe(arrival);
    arrival_ = {worth_.of(arrival), row, false, useful};
    mark_partners(arrival, held);
    refresh_one_that_is_due(held);
    if (!config_.interval.waits(arrival.side)) return;
    if (config_.has_own_sizes())
      arrival_.worth /= static_cast<float>(config_.cost_of(arrival.attributes.size));
    const adaptive::Profile profile{
        forecaster_.signals(arrival.hash, arrival.side), arrival.hash, 0, row, arrival.side, false};
    arrival_rank_ = rank_of(arrival_, profile);
    if (useful.is_whole()) forecaster_.consider_following(profile);
  }

  [[nodiscard]] bool refuses(const Arrival& arrival, Pool /*pool*/, const HeldTuples& /*held*/) {
    const Heap& heap = heap_of(arrival.side);
    return heap.empty() || arrival_rank_ <= heap.top().rank;
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    if (slot >= notes_.size()) make_room(slot);
    notes_[slot] = arrival_;
    due_[slot] = next_due(0);
    heap_of(arrival.side).push(slot, arrival_rank_);
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    heap_of(held[slot].side).erase(slot);
    due_[slot] += kLongAfter;
  }

  Slot victim(Pool pool, const HeldTuples& held) {
    constexpr int kMaxRechecks = 8;
    Heap& heap = heap_of(pool == Pool::Right ? Side::Right : Side::Left);
    for (int check = 0; check < kMaxRechecks; ++check) {
      const auto [stale, slot] = heap.top();
      const float rank = rank_of(notes_[slot], profile_of(slot, held));
      if (rank <= stale) break;
      heap.update(slot, rank);
      if (heap.top().id == slot) break;
    }
    return heap.top().id;
  }

  void resized(std::size_t memory) {
    if (!config_.limits_bytes()) forecaster_.resize(config_, memory);
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return forecaster_.bytes() + bytes_of(notes_, due_) + heaps_[Side::Left].bytes() +
           heaps_[Side::Right].bytes();
  }

 private:
  using Heap = IndexedHeap<float>;
  using Due = std::uint32_t;  // a time in steps, which wraps round
  static constexpr Due kLongAfter = 1U << 30U;
  static constexpr double kStepsPerWindow = 256;
  static constexpr std::size_t kScanned = 16;  // slots, at each event

  struct Note {
    float worth = 1;
    adaptive::ClassTable::Row row = 0;
    bool has_matched = false;
    adaptive::UsefulLife useful;
  };

  Heap& heap_of(Side side) { return heaps_[config_.split == Split::Even ? side : Side::Left]; }

  // By a quarter at a time, since these bytes count against the statistics' limit.
  [[gnu::noinline]] void make_room(Slot slot) {
    const std::size_t slots = std::size_t{slot} + slot / 4 + 1;
    notes_.reserve(slots);
    notes_.resize(slots);
    due_.reserve(slots);
    due_.resize(slots, step());
    for (const Side side : kSides) heap_of(side).reserve(slots);
    // Under a limit in bytes, only now does it learn how many tuples fit.
    if (config_.limits_bytes()) forecaster_.resize(config_, slot);
  }

  [[nodiscard]] adaptive::Profile profile_of(Slot slot, const HeldTuples& held) const {
    const std::uint64_t hash = held.hash(held[slot].key);
    const Side side = held[slot].side;
    return {forecaster_.signals(hash, side), hash, held.age(slot), notes_[slot].row, side,
            notes_[slot].has_matched};
  }

  [[nodiscard]] float rank_of(const Note& note, const adaptive::Profile& profile) const {
    const float rank = note.worth * forecaster_.rank(profile);
    if (note.useful.is_whole()) return rank;
    return rank * note.useful.share_from(forecaster_.lifetime(profile.side).share_of(profile.age, 0));
  }

  [[nodiscard]] Due step() const {
    return static_cast<Due>(static_cast<std::int64_t>(forecaster_.now() * kStepsPerWindow));
  }

  [[nodiscard]] Due next_due(Age age) const {
    const double longest = kStepsPerWindow / (forecaster_.follows_timetable() ? 16 : 4);
    return step() + 1 + static_cast<Due>(std::min(static_cast<double>(age) * steps_per_time_, longest));
  }

  [[gnu::noinline]] void refresh(Slot slot, const adaptive::Profile& profile) {
    // Moving in the heap costs more than ranking, and a small change seldom matters.
    constexpr float kWorthMoving = 1.0F / 32;
    const float rank = rank_of(notes_[slot], profile);
    Heap& heap = heap_of(profile.side);
    if (std::abs(rank - heap.rank(slot)) > kWorthMoving * rank) heap.update(slot, rank);
    due_[slot] = next_due(profile.age);
  }

  // The next slot in turn that is due, if it is near.
  Slot find_due(const HeldTuples& held) {
    const Due now = step();
    for (std::size_t left = std::min(kScanned, due_.size()); left > 0; --left) {
      turn_ = turn_ + 1 < due_.size() ? turn_ + 1 : 0;
      if (static_cast<std::int32_t>(now - due_[turn_]) < 0) continue;
      if (held.holds(turn_)) return turn_;
      due_[turn_] = now + kLongAfter;
    }
    return kNoSlot;
  }

  void refresh_one_that_is_due(const HeldTuples& held) {
    const Slot slot = find_due(held);
    if (slot == kNoSlot) return;
    const adaptive::Profile profile = profile_of(slot, held);
    refresh(slot, profile);
    if (notes_[slot].useful.is_whole()) forecaster_.consider_following(profile);
  }

  // Older tuples match first, so those that just had their first result are the newest that are ripe.
  void mark_partners(const Arrival& arrival, const HeldTuples& held) {
    constexpr int kMaxUnripe = 64;
    const Side side = other(arrival.side);
    const KeySlot key = held.key_of_arrival();
    int unripe = 0;
    for (Slot slot = held.group(key, side).newest; slot != kNoSlot && !notes_[slot].has_matched;
         slot = held[slot].in_group.older) {
      if (held.age(slot) >= config_.interval.delay(side)) {
        notes_[slot].has_matched = true;
        refresh(slot, profile_of(slot, held));
      } else if (++unripe == kMaxUnripe) {
        return;
      }
    }
  }

  JoinConfig config_;
  double steps_per_time_ = kStepsPerWindow / static_cast<double>(std::max(config_.interval.window(), Age{1}));
  adaptive::Forecaster forecaster_;
  adaptive::ResultWorth worth_;
  PerSide<Heap> heaps_;      // a shared pool uses only the first
  std::vector<Note> notes_;  // by slot
  std::vector<Due> due_;     // likewise, when its rank is next refreshed
  Note arrival_;
  float arrival_rank_ = 0;
  Slot turn_ = kNoSlot;
};

}  // namespace spillway
