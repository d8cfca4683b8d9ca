#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/support/flat_array.hpp>
#include <spillway/core/support/hash_table.hpp>

namespace spillway {

// What a policy on StoreKind::Statistics sees in place of HeldTuples. Each hash ever seen has one entry, with
// the policy's statistics and the key's groups, so an event takes one look-up. A tuple's `key` names its
// group, and `in_group.older` is not kept.
template <class Statistics>
class HeldGroups : public HeldSides {
 public:
  [[nodiscard]] const TupleList& group(KeySlot key, Side /*side*/) const { return groups_[key].tuples; }
  [[nodiscard]] const TupleList& group_of(Slot slot) const { return groups_[(*this)[slot].key].tuples; }

  [[nodiscard]] const Statistics& statistics(KeySlot key) const { return groups_[key].entry->statistics; }
  void prefetch_statistics(KeySlot key) const { __builtin_prefetch(groups_[key].entry); }
  // During `observe`. They start as a default value, and one that is set to that again may be forgotten.
  [[nodiscard]] Statistics& statistics_of_arrival() const { return arrival_->statistics; }
  template <class Change>
  void change_statistics(Change change) const {
    entries_.for_each([&](Entry& entry) { change(entry.statistics); });
    may_forget_ = true;
  }

 protected:
  struct Entry {
    Statistics statistics{};
    PerSide<KeySlot> groups;
  };

  struct Group {
    TupleList tuples;
    std::uint32_t number = 0;  // of its key
    Entry* entry = nullptr;
    std::uint32_t unripe = 0;
    bool is_twin = false;
  };

  // The statistics are the policy's to change, and the rest is not.
  mutable HashTable<Entry> entries_;
  mutable bool may_forget_ = false;
  FlatArray<Group> groups_ = FlatArray<Group>(1, Group{});
  Entry* arrival_ = nullptr;
};

}  // namespace spillway
