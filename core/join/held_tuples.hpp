#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/flat_array.hpp>

namespace spillway {

// Names a held tuple. Slots are small numbers from 1 up, reused once their tuple has left, so a policy
// can keep its own notes on tuples in a vector.
using Slot = std::uint32_t;
// Names a key, likewise, for as long as either side holds a tuple with it.
using KeySlot = std::uint32_t;
inline constexpr std::uint32_t kNoSlot = 0;

struct Neighbours {
  Slot older = kNoSlot;
  Slot newer = kNoSlot;
};

struct HeldTuple {
  Time time = 0;
  std::uint64_t sequence = 0;  // how many events came before it
  Neighbours in_side;
  Neighbours in_group;
  KeySlot key = kNoSlot;
  Side side = Side::Left;
};

// Tuples in order of arrival.
struct TupleList {
  Slot oldest = kNoSlot;
  Slot newest = kNoSlot;
  std::uint32_t size = 0;
};

// The join's memory without its keys and payloads. Each tuple is on two lists: its side's, and its
// group's, which is the tuples of one side and key. Policies get a read-only view.
//
// Slot 0 is a dummy that absorbs writes to missing neighbours, so that linking needs no branches.
class HeldTuples {
 public:
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] const HeldTuple& operator[](Slot slot) const { return tuples_[slot]; }
  [[nodiscard]] Age age(Slot slot) const { return elapsed(tuples_[slot].time, now_); }
  [[nodiscard]] std::uint64_t hash(KeySlot key) const { return keys_[key].hash; }
  [[nodiscard]] const TupleList& side(Side side) const { return sides_[side]; }
  [[nodiscard]] const TupleList& group(KeySlot key, Side side) const { return keys_[key].groups[side]; }
  [[nodiscard]] const TupleList& group_of(Slot slot) const {
    return group(tuples_[slot].key, tuples_[slot].side);
  }

  [[nodiscard]] bool holds(Slot slot, Pool pool = Pool::Both) const {
    return slot < tuples_.size() && tuples_[slot].key != kNoSlot &&
           (pool == Pool::Both || covers(pool, tuples_[slot].side));
  }

  [[nodiscard]] std::size_t size(Pool pool = Pool::Both) const {
    if (pool != Pool::Both) return sides_[static_cast<Side>(pool)].size;
    return std::size_t{sides_[Side::Left].size} + sides_[Side::Right].size;
  }

  [[nodiscard]] Slot oldest(Pool pool) const {
    if (pool != Pool::Both) return sides_[static_cast<Side>(pool)].oldest;
    const Slot left = sides_[Side::Left].oldest;
    const Slot right = sides_[Side::Right].oldest;
    return tuples_[left].sequence < tuples_[right].sequence ? left : right;
  }

  [[nodiscard]] Slot newest(Pool pool) const {
    if (pool != Pool::Both) return sides_[static_cast<Side>(pool)].newest;
    const Slot left = sides_[Side::Left].newest;
    const Slot right = sides_[Side::Right].newest;
    // Adding one wraps the dummy's sequence round to the lowest.
    return tuples_[left].sequence + 1 > tuples_[right].sequence + 1 ? left : right;
  }

  [[nodiscard]] std::size_t bytes() const { return tuples_.bytes() + keys_.bytes() + bytes_of(buckets_); }
  // How many keys have a tuple.
  [[nodiscard]] std::size_t keys() const { return held_keys_; }

  // The rest is for the owner.

  void set_now(Time now) { now_ = now; }

  template <class IsSameKey>
  [[nodiscard]] KeySlot find_key(std::uint64_t hash, IsSameKey is_same_key) const {
    KeySlot key = buckets_[hash & bucket_mask_];
    while (key != kNoSlot && !(keys_[key].hash == hash && is_same_key(key))) key = keys_[key].next;
    return key;
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&buckets_[hash & bucket_mask_]); }

  KeySlot add_key(std::uint64_t hash) {
    if (free_key_ == kNoSlot) [[unlikely]] {
      grow_keys();
    }
    const KeySlot key = free_key_;
    free_key_ = keys_[key].next;
    keys_[key].hash = hash;
    chain(key);
    ++held_keys_;
    return key;
  }

  Slot add(KeySlot key, Side side, std::uint64_t sequence) {
    if (free_slot_ == kNoSlot) [[unlikely]] {
      grow_tuples();
    }
    const Slot slot = free_slot_;
    HeldTuple& tuple = tuples_[slot];
    free_slot_ = tuple.in_side.newer;
    tuple.time = now_;
    tuple.sequence = sequence;
    tuple.key = key;
    tuple.side = side;
    append<&HeldTuple::in_side>(sides_[side], slot);
    append<&HeldTuple::in_group>(keys_[key].groups[side], slot);
    return slot;
  }

  // Returns whether the tuple was the last of its key, whose slot is then free too.
  bool remove(Slot slot) {
    HeldTuple& tuple = tuples_[slot];
    const KeySlot key = tuple.key;
    KeyEntry& entry = keys_[key];
    unlink<&HeldTuple::in_side>(sides_[tuple.side], slot);
    unlink<&HeldTuple::in_group>(entry.groups[tuple.side], slot);
    tuple.key = kNoSlot;
    tuple.in_side.newer = free_slot_;
    free_slot_ = slot;
    if ((entry.groups[Side::Left].size | entry.groups[Side::Right].size) != 0) return false;

    KeySlot* link = &buckets_[entry.hash & bucket_mask_];
    while (*link != key) link = &keys_[*link].next;
    *link = entry.next;
    entry.next = free_key_;
    free_key_ = key;
    --held_keys_;
    return true;
  }

 private:
  // Sparse buckets make almost every chain one key long, which the branch predictor likes.
  static constexpr std::size_t kBucketsPerKey = 8;

  struct KeyEntry {
    std::uint64_t hash = 0;
    PerSide<TupleList> groups;
    KeySlot next = kNoSlot;  // in its bucket, or among the free
  };

  // `chosen` if `neighbour` is missing, else `otherwise`. Masks keep compilers from branching on it.
  static Slot if_missing(Slot neighbour, Slot chosen, Slot otherwise) {
    return otherwise ^ ((otherwise ^ chosen) & (0U - static_cast<Slot>(neighbour == kNoSlot)));
  }

  template <Neighbours HeldTuple::*Links>
  void append(TupleList& list, Slot slot) {
    const Slot last = list.newest;
    tuples_[slot].*Links = {last, kNoSlot};
    (tuples_[last].*Links).newer = slot;
    list.oldest = if_missing(last, slot, list.oldest);
    list.newest = slot;
    ++list.size;
  }

  template <Neighbours HeldTuple::*Links>
  void unlink(TupleList& list, Slot slot) {
    const auto [older, newer] = tuples_[slot].*Links;
    (tuples_[older].*Links).newer = newer;
    (tuples_[newer].*Links).older = older;
    list.oldest = if_missing(older, newer, list.oldest);
    list.newest = if_missing(newer, older, list.newest);
    --list.size;
  }

  void chain(KeySlot key) {
    KeySlot& first = buckets_[keys_[key].hash & bucket_mask_];
    keys_[key].next = first;
    first = key;
  }

  [[gnu::noinline]] void grow_tuples() {
    if (tuples_.size() == UINT32_MAX) throw std::length_error("a join holds fewer than 2^32 tuples");
    tuples_.lengthen(tuples_.size() + 1);
    free_slot_ = static_cast<Slot>(tuples_.size() - 1);
  }

  [[gnu::noinline]] void grow_keys() {
    if (keys_.size() * kBucketsPerKey > buckets_.size()) {
      bucket_mask_ = 2 * bucket_mask_ + 1;
      buckets_ = std::vector<KeySlot>();  // first, so that the two are never there together
      buckets_.resize(bucket_mask_ + 1);
      for (KeySlot key = 1; key < keys_.size(); ++key) chain(key);  // none is free
    }
    keys_.lengthen(keys_.size() + 1);
    free_key_ = static_cast<KeySlot>(keys_.size() - 1);
  }

  FlatArray<HeldTuple> tuples_{1, HeldTuple{.sequence = UINT64_MAX, .in_side = {}, .in_group = {}}};
  FlatArray<KeyEntry> keys_ = FlatArray<KeyEntry>(1, KeyEntry{});
  std::vector<KeySlot> buckets_ = std::vector<KeySlot>(256, kNoSlot);
  std::size_t bucket_mask_ = buckets_.size() - 1;
  PerSide<TupleList> sides_;
  std::uint32_t held_keys_ = 0;
  Slot free_slot_ = kNoSlot;
  KeySlot free_key_ = kNoSlot;
  Time now_ = kEarliest;
};

}  // namespace spillway
