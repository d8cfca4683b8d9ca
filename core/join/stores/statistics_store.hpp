#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <spillway/core/join/held_groups.hpp>
#include <spillway/core/join/join_event.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/stores/payloads.hpp>
#include <spillway/core/join/stores/ripening.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// For a policy that keeps statistics by key, and whose victim is always the oldest of its group. It serves
// batches of numbered events, whose entries are all found first. Its other members are LinkedStore's.
template <class Statistics>
class StatisticsStore : private HeldGroups<Statistics> {
  using Base = HeldGroups<Statistics>;
  using Base::arrival_, Base::entries_, Base::groups_;
  using Entry = typename Base::Entry;
  using Group = typename Base::Group;

 public:
  // Where a key's groups are noted.
  using Found = PerSide<KeySlot>*;

  explicit StatisticsStore(Interval interval) : ripening_(interval) {}
  StatisticsStore(const StatisticsStore&) = delete;
  StatisticsStore& operator=(const StatisticsStore&) = delete;
  ~StatisticsStore() = default;

  using Base::has_older_than, Base::now, Base::oldest, Base::size;
  [[nodiscard]] const Base& held() const { return *this; }
  [[nodiscard]] std::size_t statistics_bytes() const { return entries_.bytes(); }
  [[nodiscard]] EventNumber payload(Slot slot) const { return EventNumber{held()[slot].sequence}; }

  void set_now(Time time) {
    Base::set_now(time);
    if (ripening_.applies()) ripening_.time_advanced(held(), [&](KeySlot key) { --groups_[key].unripe; });
  }

  // The entries last until the next call.
  [[gnu::noinline]] std::span<Entry* const> locate(std::span<const JoinEvent> events) {
    if (!entries_.has_room_for(events.size())) make_room(events.size());
    entries_.locate_all(events, &JoinEvent::hash, located_.data());
    return std::span(located_).first(events.size());
  }

  Found find_located(Entry* entry, std::uint32_t number) {
    arrival_ = entry;
    // An entry's groups have one key. The minimum is zero, with no branch, if it is absent or this one.
    const KeySlot there = any_of(entry->groups);
    if ((std::min(there, groups_[there].number ^ number) | has_twins_) == 0) [[likely]]
      return &entry->groups;
    return find_twin(entry, number);
  }

  [[nodiscard]] std::size_t ripe(Found found, Side side) const {
    const Group& group = groups_[(*found)[side]];
    return group.tuples.size - group.unripe;
  }

  template <class Visit>
  void visit_oldest(std::size_t count, Found found, Side side, Visit visit) const {
    for (Slot slot = groups_[(*found)[side]].tuples.oldest; count > 0;
         --count, slot = held()[slot].in_group.newer)
      visit(slot);
  }

  Slot add(Found found, KeyNumber key, EventNumber /*payload*/, const Arrival& arrival) {
    KeySlot& own = (*found)[arrival.side];
    const Slot slot = Base::add_to_side(own, arrival.side, arrival.sequence);
    if (own == kNoSlot) {
      own = free_group();
      groups_[own] = {
          {slot, slot, 1}, static_cast<std::uint32_t>(key), arrival_, 0, found != &arrival_->groups};
      Base::set_key(slot, own);
    } else {
      TupleList& tuples = groups_[own].tuples;
      Base::set_newer_in_group(std::exchange(tuples.newest, slot), slot);
      ++tuples.size;
    }
    Base::set_newer_in_group(slot, kNoSlot);
    if (ripening_.applies()) {
      ++groups_[own].unripe;
      ripening_.admitted(slot);
    }
    return slot;
  }

  // It must be its group's oldest.
  void remove(Slot slot) {
    const HeldTuple& tuple = held()[slot];
    Group& group = groups_[tuple.key];
    if (ripening_.applies()) group.unripe -= ripening_.leaving(slot, held()) ? 1U : 0U;
    if (--group.tuples.size > 0) {
      group.tuples.oldest = tuple.in_group.newer;
    } else {
      (group.is_twin ? twin_groups(group.number) : group.entry->groups)[tuple.side] = kNoSlot;
      group.tuples.oldest = std::exchange(free_group_, tuple.key);
    }
    Base::remove_from_side(slot);
  }

  void serialize(StateArchive& archive) {
    std::vector<std::uint64_t> hashes = hashes_of_groups();
    Base::serialize_sides(archive);
    archive(entries_, Base::may_forget_, groups_, hashes, ripening_, free_group_, has_twins_, twins_);
    if (archive.is_loading()) find_entries(hashes);
  }

 private:
  static KeySlot any_of(const PerSide<KeySlot>& groups) {
    return std::max(groups[Side::Left], groups[Side::Right]);
  }

  KeySlot free_group() {
    if (free_group_ == kNoSlot) [[unlikely]]
      grow_groups();
    return std::exchange(free_group_, groups_[free_group_].tuples.oldest);
  }

  [[gnu::noinline]] void grow_groups() {
    free_group_ = static_cast<KeySlot>(groups_.size());
    groups_.lengthen(groups_.size() + 1);
  }

  // Twins are keys with one hash. They share statistics, and all but one note their groups by number.
  [[gnu::noinline]] PerSide<KeySlot>& twin_groups(std::uint32_t number) { return twins_[number]; }

  [[gnu::noinline]] Found find_twin(Entry* entry, std::uint32_t number) {
    has_twins_ = 1;
    const KeySlot there = any_of(entry->groups);
    const bool is_twin =
        there != kNoSlot ? groups_[there].number != number : any_of(twins_.get(number)) != kNoSlot;
    return is_twin ? &twin_groups(number) : &entry->groups;
  }

  // Entries move, so each group finds its own again by these.
  [[gnu::noinline]] std::vector<std::uint64_t> hashes_of_groups() {
    std::vector<std::uint64_t> hashes(groups_.size());
    for (KeySlot key = 1; key < groups_.size(); ++key) {
      if (groups_[key].tuples.size > 0) hashes[key] = HashTable<Entry>::hash_of(*groups_[key].entry);
    }
    return hashes;
  }

  [[gnu::noinline]] void find_entries(const std::vector<std::uint64_t>& hashes) {
    for (KeySlot key = 1; key < groups_.size(); ++key) {
      if (groups_[key].tuples.size > 0) groups_[key].entry = &entries_[hashes[key]];
    }
  }

  [[gnu::noinline]] void make_room(std::size_t new_keys) {
    const std::vector<std::uint64_t> hashes = hashes_of_groups();
    if (std::exchange(Base::may_forget_, false)) {
      entries_.retain([](const Entry& entry) {
        return entry.statistics != Statistics{} || entry.groups != PerSide<KeySlot>{};
      });
    }
    entries_.reserve(new_keys + groups_.size());
    find_entries(hashes);
  }

  Ripening ripening_;
  KeySlot free_group_ = kNoSlot;
  std::uint32_t has_twins_ = 0;
  HashTable<PerSide<KeySlot>> twins_;
  std::array<Entry*, kLocatedEvents> located_{};
};

}  // namespace spillway
