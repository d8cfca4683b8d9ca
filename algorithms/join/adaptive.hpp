// Spillway's own policy: it drops the tuple that promises the fewest results per unit of time held, and
// learns that from the past alone. The measure follows the hit density of Beckmann, Chen and Cidon's LHD
// cache policy (NSDI 2018).
//
// Ranks change with time, so the heap's are a little stale. One is refreshed when its tuple first matches and
// before it is dropped. It also falls due whenever the tuple's age has doubled, or a quarter of a window has
// passed, and each event refreshes one that is due.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/join/adaptive/archive_worth.hpp>
#include <spillway/algorithms/join/adaptive/due_times.hpp>
#include <spillway/algorithms/join/adaptive/first_match.hpp>
#include <spillway/algorithms/join/adaptive/forecaster.hpp>
#include <spillway/algorithms/join/adaptive/result_worth.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Adaptive : public JoinHooks {
 public:
  static constexpr JoinPolicyInfo kInfo{
      .name = "adaptive", .summary = "learns what is worth keeping, by key, age, timetable and class"};
  static constexpr StoreFor<Adaptive> kStore{StoreKind::Linked};

  explicit Adaptive(const JoinSetup& setup) : Adaptive(setup, std::nullopt) {}

  void prefetch(std::uint64_t hash) const { forecaster_.prefetch(hash); }

  void observe(const Arrival& arrival, const HeldTuples& held) {
    const auto useful = config_.match == Match::First
                            ? adaptive::UsefulLife(arrival, held, forecaster_, config_.interval)
                            : adaptive::UsefulLife();
    const adaptive::Profile profile = forecaster_.observe(arrival);
    if (archive_) archive_->observe(arrival);
    arrival_ = {archive_ ? 1 : worth_.of(arrival), profile.of_class, false, useful};
    due_.set_now(forecaster_.now());
    mark_partners(arrival, held);
    // With half of the memory free, there is time to catch up before any rank matters.
    if (2 * held.size() >= size_when_full_) refresh_one_that_is_due(held);
    if (!config_.interval.waits(arrival.side)) return;
    if (config_.has_own_sizes())
      arrival_.worth /= static_cast<float>(config_.cost_of(arrival.attributes.size));
    arrival_rank_ = rank_of(kNoSlot, profile);
    if (useful.is_whole()) forecaster_.consider_following(profile);
  }

  [[nodiscard]] bool refuses(const Arrival& arrival, Pool /*pool*/, const HeldTuples& held) {
    size_when_full_ = held.size();
    const Heap& heap = heap_of(arrival.side);
    if (!heap.empty() && arrival_rank_ > heap.top().rank) return false;
    if (archive_) spoil(held.key_of_arrival(), arrival.hash, arrival.side, kNoSlot, held);
    return true;
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    if (slot >= notes_.size()) make_room(slot);
    notes_[slot] = arrival_;
    if (archive_) archive_->admitted(slot);
    due_.set(slot, 0);
    heap_of(arrival.side).push(slot, arrival_rank_);
  }

  void leaving(Slot slot, Departure why, const HeldTuples& held) {
    if (archive_ && why == Departure::Shed)
      spoil(held[slot].key, held.hash(held[slot].key), held[slot].side, slot, held);
    heap_of(held[slot].side).erase(slot);
    due_.put_off(slot);
  }

  Slot victim(Pool pool, const HeldTuples& held) {
    constexpr int kMaxRechecks = 8;
    size_when_full_ = held.size() - 1;
    Heap& heap = heap_of(pool == Pool::Right ? Side::Right : Side::Left);
    for (int check = 0; check < kMaxRechecks; ++check) {
      const auto [stale, slot] = heap.top();
      const float rank = rank_of(slot, profile_of(slot, held));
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
    return forecaster_.bytes() + bytes_of(notes_) + due_.bytes() + heaps_[Side::Left].bytes() +
           heaps_[Side::Right].bytes() + (archive_ ? archive_->bytes() : 0);
  }

  // A list is copied as it grows, so for a moment the longest is there twice.
  [[nodiscard]] std::size_t statistics_growth(std::size_t slot) const {
    if (slot < notes_.size()) return 0;
    return (statistics_bytes() - forecaster_.bytes()) / 4 + bytes_of(notes_) +
           forecaster_.growth_for(config_, notes_.size());
  }

  void serialize(StateArchive& archive) {
    archive(forecaster_, worth_, heaps_, notes_, due_, arrival_, arrival_rank_, size_when_full_);
    if (archive_) archive(*archive_);
  }

 protected:
  Adaptive(const JoinSetup& setup, std::optional<adaptive::ArchiveWorth> archive)
      : config_(setup.config),
        forecaster_(setup.config, setup.config.limits_bytes() ? 0 : setup.config.memory),
        worth_(setup.config.weight_of),
        archive_(std::move(archive)) {}

 private:
  using Heap = IndexedHeap<float>;

  struct Note {
    float worth = 1;
    adaptive::ClassTable::Tag of_class = 0;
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
    for (const Side side : kSides) heap_of(side).reserve(slots);
    // Under a limit in bytes, only now does it learn how many tuples fit.
    if (config_.limits_bytes()) forecaster_.resize(config_, slot);
  }

  [[nodiscard]] adaptive::Profile profile_of(Slot slot, const HeldTuples& held) const {
    const std::uint64_t hash = held.hash(held[slot].key);
    const Side side = held[slot].side;
    return {forecaster_.signals(hash, side), hash, held.age(slot),
            notes_[slot].of_class,           side, notes_[slot].has_matched};
  }

  // Of the arrival, if there is no slot.
  [[nodiscard]] float rank_of(Slot slot, const adaptive::Profile& profile) const {
    const Note& note = slot == kNoSlot ? arrival_ : notes_[slot];
    const float worth = archive_ ? note.worth * worth_to(*archive_, slot, profile) : note.worth;
    const float rank = worth * forecaster_.rank(profile);

    if (note.useful.is_whole()) return rank;
    return rank * note.useful.share_from(forecaster_.lifetime(profile.side).share_of(profile.age, 0));
  }

  [[nodiscard, gnu::noinline]] float worth_to(const adaptive::ArchiveWorth& archive, Slot slot,
                                              const adaptive::Profile& profile) const {
    return archive.of(slot, profile, forecaster_.outlook(profile), forecaster_.lifetime(profile.side));
  }

  // A tuple is shed, so the partners that it would have met cannot be completed by the others of its group.
  [[gnu::noinline]] void spoil(KeySlot key, std::uint64_t hash, Side side, Slot shed,
                               const HeldTuples& held) {
    constexpr int kMaxRefreshed = 4;  // each of which leads to more if it goes
    if (archive_) archive_->note_shed(hash, side, shed == kNoSlot ? 0 : held.age(shed));
    Slot slot = held.group(key, side).oldest;
    for (int count = 0; count < kMaxRefreshed && slot != kNoSlot; ++count, slot = held[slot].in_group.newer) {
      if (slot != shed) refresh(slot, profile_of(slot, held));
    }
  }

  [[gnu::noinline]] void refresh(Slot slot, const adaptive::Profile& profile) {
    // Sinking in the heap costs more than ranking, and a small change seldom matters.
    constexpr float kWorthMoving = 1.0F / 32;
    const float rank = rank_of(slot, profile);
    Heap& heap = heap_of(profile.side);
    if (rank < heap.rank(slot)) {
      heap.lower(slot, rank);
    } else if (rank - heap.rank(slot) > kWorthMoving * rank) {
      heap.update(slot, rank);
    }
    const adaptive::Lifetime& life = forecaster_.lifetime(profile.side);
    due_.set(slot, std::min(life.share_of(profile.age, 0) * life.in_windows,
                            forecaster_.follows_timetable() ? 1.0F / 16 : 1.0F / 4));
  }

  void refresh_one_that_is_due(const HeldTuples& held) {
    const Slot slot = due_.next();
    if (slot == adaptive::DueTimes::kNone) return;
    if (!held.holds(slot)) return due_.put_off(slot);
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
  adaptive::Forecaster forecaster_;
  adaptive::ResultWorth worth_;
  std::optional<adaptive::ArchiveWorth> archive_;  // in place of that, for ArchiveSeeker
  PerSide<Heap> heaps_;                            // a shared pool uses only the first
  std::vector<Note> notes_;                        // by slot
  adaptive::DueTimes due_;
  Note arrival_;
  float arrival_rank_ = 0;
  std::size_t size_when_full_ = 0;
};

}  // namespace spillway
