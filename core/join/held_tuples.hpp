#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/flat_array.hpp>
#include <spillway/core/support/salt.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// The join's memory without its keys and payloads. Each tuple is on two lists: its side's, and its
// group's, which is the tuples of one side and key. Policies get a read-only view.
class HeldTuples : public HeldSides {
 public:
  [[nodiscard]] std::uint64_t hash(KeySlot key) const { return keys_[key].hash; }
  [[nodiscard]] const TupleList& group(KeySlot key, Side side) const { return keys_[key].groups[side]; }
  [[nodiscard]] const TupleList& group_of(Slot slot) const {
    return group((*this)[slot].key, (*this)[slot].side);
  }

  // During `observe`: kNoSlot if no tuple has it.
  [[nodiscard]] KeySlot key_of_arrival() const { return key_of_arrival_; }

  [[nodiscard]] std::size_t bytes() const { return tuple_bytes() + keys_.bytes() + bytes_of(buckets_); }
  // How many keys have a tuple.
  [[nodiscard]] std::size_t keys() const { return held_keys_; }

  // The rest is for the owner.

  // For a footprint, which has one allowance for a key however recently the buckets doubled.
  void save_room() { saves_room_ = true; }

  KeySlot set_key_of_arrival(KeySlot key) { return key_of_arrival_ = key; }

  // A key is found by its `place`, which is its hash unless the owner gave it another.
  template <class IsSameKey>
  [[nodiscard]] KeySlot find_key(std::uint64_t place, IsSameKey is_same_key) const {
    const std::uint32_t tag = tag_of(place);
    KeySlot key = buckets_[tag & bucket_mask_];
    while (key != kNoSlot && !(keys_[key].tag == tag && is_same_key(key))) key = keys_[key].next;
    return key;
  }

  // The first key with this hash that was placed by it. Nearly every chain has one key or none, and which
  // of those is hard to predict, so they take no branch.
  [[nodiscard]] KeySlot find_hash(std::uint64_t hash) const {
    const KeySlot first = buckets_[tag_of(hash) & bucket_mask_];
    const KeyEntry& entry = keys_[first];
    const KeySlot if_same = 0U - static_cast<KeySlot>(entry.hash == hash);
    if ((entry.next & ~if_same) == kNoSlot) [[likely]]
      return first & if_same;
    KeySlot key = entry.next;
    while (key != kNoSlot && keys_[key].hash != hash) key = keys_[key].next;
    return key;
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&buckets_[tag_of(hash) & bucket_mask_]); }

  KeySlot add_key(std::uint64_t hash) { return add_key(hash, hash); }

  KeySlot add_key(std::uint64_t hash, std::uint64_t place) {
    if (free_key_ == kNoSlot) [[unlikely]] {
      grow_keys();
    }
    const KeySlot key = free_key_;
    free_key_ = keys_[key].next;
    keys_[key].hash = hash;
    keys_[key].tag = tag_of(place);
    chain(key);
    ++held_keys_;
    return key;
  }

  Slot add(KeySlot key, Side side, std::uint64_t sequence) {
    const Slot slot = add_to_side(key, side, sequence);
    TupleList& group = keys_[key].groups[side];
    link_in_group(group, slot);
    ++group.size;
    return slot;
  }

  // Returns whether the tuple was the last of its key, whose slot is then free too.
  bool remove(Slot slot) {
    const KeySlot key = (*this)[slot].key;
    KeyEntry& entry = keys_[key];
    TupleList& group = entry.groups[(*this)[slot].side];
    unlink_from_group(group, slot);
    --group.size;
    remove_from_side(slot);
    if ((entry.groups[Side::Left].size | entry.groups[Side::Right].size) != 0) return false;

    KeySlot* link = &buckets_[entry.tag & bucket_mask_];
    while (*link != key) link = &keys_[*link].next;
    *link = entry.next;
    entry.next = free_key_;
    free_key_ = key;
    --held_keys_;
    return true;
  }

  void serialize(StateArchive& archive) {
    serialize_sides(archive);
    archive(keys_, buckets_, bucket_mask_, salt_, held_keys_, key_of_arrival_, free_key_);
  }

 private:
  // Sparse buckets make almost every chain one key long, which the branch predictor likes.
  static constexpr std::size_t kBucketsPerKey = 8;
  static constexpr std::size_t kFewestBucketsPerKey = 2;
  static constexpr std::size_t kManyBuckets = std::size_t{1} << 18U;

  struct KeyEntry {
    std::uint64_t hash = 0;
    PerSide<TupleList> groups;
    KeySlot next = kNoSlot;  // in its bucket, or among the free
    std::uint32_t tag = 0;
  };

  [[nodiscard]] std::uint32_t tag_of(std::uint64_t place) const {
    return static_cast<std::uint32_t>(salt_(place));
  }

  void chain(KeySlot key) {
    KeySlot& first = buckets_[keys_[key].tag & bucket_mask_];
    keys_[key].next = first;
    first = key;
  }

  [[gnu::noinline]] void grow_keys() {
    const bool is_dense = saves_room_ && buckets_.size() >= kManyBuckets;
    if (keys_.size() * (is_dense ? kFewestBucketsPerKey : kBucketsPerKey) > buckets_.size()) {
      bucket_mask_ = 2 * bucket_mask_ + 1;
      buckets_ = std::vector<KeySlot>();  // first, so that the two are never there together
      buckets_.resize(bucket_mask_ + 1);
      for (KeySlot key = 1; key < keys_.size(); ++key) chain(key);  // none is free
    }
    keys_.lengthen(keys_.size() + 1);
    free_key_ = static_cast<KeySlot>(keys_.size() - 1);
  }

  FlatArray<KeyEntry> keys_ = FlatArray<KeyEntry>(1, KeyEntry{});
  std::vector<KeySlot> buckets_ = std::vector<KeySlot>(256, kNoSlot);
  std::size_t bucket_mask_ = buckets_.size() - 1;
  Salt salt_;
  std::uint32_t held_keys_ = 0;
  KeySlot key_of_arrival_ = kNoSlot;
  KeySlot free_key_ = kNoSlot;
  bool saves_room_ = false;
};

}  // namespace spillway
