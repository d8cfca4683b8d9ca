#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/stores/payloads.hpp>
#include <spillway/core/join/stores/ripening.hpp>
#include <spillway/core/join/stores/swept_keys.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// For a policy that does not look at keys. Any tuple may leave, and a key has only counts until someone
// visits a pair. Its members are LinkedStore's.
template <class Key, class Payload>
class CountedStore : private HeldSides {
 public:
  explicit CountedStore(Interval interval) : ripening_(interval) {}

  using HeldSides::has_older_than, HeldSides::now, HeldSides::oldest, HeldSides::size;
  [[nodiscard]] const HeldSides& held() const { return *this; }
  [[nodiscard]] decltype(auto) payload(Slot slot) const { return payloads_.get(slot, held()); }

  void set_now(Time time) {
    HeldSides::set_now(time);
    if (ripening_.applies()) ripening_.time_advanced(held(), [&](KeySlot key) { --keys_[key].unripe; });
  }

  KeySlot find(const Key& key, std::uint64_t hash) {
    if (!keys_.has_room_for(1)) [[unlikely]]
      sweep(1);
    static_assert(!std::same_as<Key, KeyNumber>, "those are located");
    return keys_.find(key, hash);
  }

  // Finds the cells of the first of some numbered events together. They last until the next call.
  [[gnu::noinline]] std::span<const KeySlot> locate(std::span<const JoinEvent> events) {
    if (!keys_.has_room_for(events.size())) sweep(events.size());
    located_.resize(kLocatedEvents);
    return std::span(located_).first(keys_.claim_all(events, located_));
  }
  static KeySlot find_located(KeySlot cell, std::uint32_t /*number*/) { return cell; }

  [[nodiscard]] std::size_t ripe(KeySlot key, Side side) const { return keys_[key].ripe(side); }

  template <class Visit>
  void visit_oldest(std::size_t count, KeySlot key, Side side, Visit visit) {
    if (!keys_.has_ends()) [[unlikely]]
      link_groups();
    for (Slot slot = keys_.ends(key, side).oldest; count > 0; --count, slot = held()[slot].in_group.newer)
      visit(slot);
  }

  Slot add(KeySlot found, Key&& key, Payload&& payload, const Arrival& arrival) {
    const Slot slot = add_to_side(found, arrival.side, arrival.sequence);
    count_in(slot, found, std::move(key), std::move(payload), arrival);
    return slot;
  }

  void remove(Slot slot) {
    count_out(slot);
    remove_from_side(slot);
    payloads_.release(slot);
  }

  // The arrival takes the slot of a tuple that leaves.
  void replace(Slot slot, KeySlot found, Key&& key, Payload&& payload, const Arrival& arrival) {
    count_out(slot);
    unlink_from_side(slot);
    link_in_side(slot, found, arrival.side, arrival.sequence);
    count_in(slot, found, std::move(key), std::move(payload), arrival);
  }

  void serialize(StateArchive& archive) {
    serialize_sides(archive);
    archive(keys_, payloads_, ripening_, only_counts_);
  }

 private:
  void count_in(Slot slot, KeySlot found, Key&& key, Payload&& payload, const Arrival& arrival) {
    payloads_.put(slot, std::move(payload));
    if constexpr (!std::same_as<Key, KeyNumber>) keys_.claim(found, std::move(key), arrival.hash);
    ++keys_[found].sizes[arrival.side];
    if (only_counts_) return;
    if (keys_.has_ends()) link_in_group(keys_.ends(found, arrival.side), slot);
    if (ripening_.applies()) {
      ++keys_[found].unripe;
      ripening_.admitted(slot);
    }
  }

  void count_out(Slot slot) {
    const KeySlot key = held()[slot].key;
    const Side side = held()[slot].side;
    --keys_[key].sizes[side];
    if (only_counts_) return;
    if (ripening_.applies()) keys_[key].unripe -= ripening_.leaving(slot, held()) ? 1U : 0U;
    if (keys_.has_ends()) unlink_from_group(keys_.ends(key, side), slot);
  }

  template <class Visit>
  void for_each_tuple(Visit visit) {
    for (const Side side : kSides) {
      for (Slot slot = held().side(side).oldest; slot != kNoSlot; slot = held()[slot].in_side.newer)
        visit(slot, held()[slot]);
    }
  }

  [[gnu::noinline]] void sweep(std::size_t new_keys) {
    keys_.sweep(size(), new_keys, [&](auto change) {
      for_each_tuple([&](Slot slot, const HeldTuple& tuple) { set_key(slot, change(tuple.key)); });
    });
  }

  [[gnu::noinline]] void link_groups() {
    keys_.keep_ends();
    only_counts_ = false;
    for_each_tuple(
        [&](Slot slot, const HeldTuple& tuple) { link_in_group(keys_.ends(tuple.key, tuple.side), slot); });
  }

  SweptKeys<Key> keys_;
  [[no_unique_address]] Payloads<Payload> payloads_;
  std::vector<KeySlot> located_;
  Ripening ripening_;
  bool only_counts_ = !ripening_.applies();
};

}  // namespace spillway
