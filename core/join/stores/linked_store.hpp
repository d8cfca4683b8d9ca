#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/stores/payloads.hpp>
#include <spillway/core/join/stores/ripening.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// The store that serves every policy and every kind of join. A key goes with its last tuple, so it takes
// no more than a footprint allows.
template <class Key, class Payload>
class LinkedStore {
 public:
  explicit LinkedStore(Interval interval) : ripening_(interval) {}

  [[nodiscard]] const HeldTuples& held() const { return held_; }
  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] Time now() const { return held_.now(); }
  [[nodiscard]] decltype(auto) payload(Slot slot) const { return payloads_.get(slot, held_); }
  void prefetch(const Key& /*key*/, std::uint64_t hash) const { held_.prefetch(hash); }

  void save_room() { held_.save_room(); }

  void set_now(Time now) {
    held_.set_now(now);
    if (ripening_.applies()) ripening_.time_advanced(held_, [&](KeySlot key) { --unripe_[key]; });
  }

  [[nodiscard]] Slot oldest(Pool pool) const { return held_.oldest(pool); }
  [[nodiscard]] bool has_older_than(Age age, Side side) const { return held_.has_older_than(age, side); }

  KeySlot find(const Key& key, std::uint64_t hash) {
    if constexpr (kIsNumbered) {
      const KeySlot first = held_.find_hash(hash);
      // Zero if there is none or it is this key, with no branch on which.
      const auto differs = std::min(first, static_cast<KeySlot>(keys_[first]) ^ static_cast<KeySlot>(key));
      return held_.set_key_of_arrival(differs == 0 && !has_twins_ ? first : find_twin(key, hash));
    } else {
      return held_.set_key_of_arrival(
          held_.find_key(hash, [&](KeySlot held) { return keys_[held].get() == key; }));
    }
  }

  // How many of a group's tuples are old enough to match.
  [[nodiscard]] std::size_t ripe(KeySlot key, Side side) const {
    const std::uint32_t size = held_.group(key, side).size;
    return ripening_.applies() && size > 0 ? size - unripe_[key] : size;
  }

  template <class Visit>
  void visit_oldest(std::size_t count, KeySlot key, Side side, Visit visit) const {
    for (Slot slot = held_.group(key, side).oldest; count > 0; --count, slot = held_[slot].in_group.newer)
      visit(slot);
  }

  // `found` is what `find` gave for the key.
  Slot add(KeySlot found, Key&& key, Payload&& payload, const Arrival& arrival) {
    if (found == kNoSlot) found = add_key(std::move(key), arrival.hash);
    const Slot slot = held_.add(found, arrival.side, arrival.sequence);
    payloads_.put(slot, std::move(payload));
    if (ripening_.applies()) {
      ++grown_to(unripe_, found);
      ripening_.admitted(slot);
    }
    return slot;
  }

  void remove(Slot slot) {
    const KeySlot key = held_[slot].key;
    if (ripening_.applies()) unripe_[key] -= ripening_.leaving(slot, held_) ? 1U : 0U;
    payloads_.release(slot);
    const bool was_last = held_.remove(slot);
    if constexpr (!kIsNumbered) {
      if (was_last) keys_[key].release();
    }
  }

  void serialize(StateArchive& archive) { archive(held_, keys_, unripe_, payloads_, ripening_, has_twins_); }

 private:
  static constexpr bool kIsNumbered = std::same_as<Key, KeyNumber>;

  KeySlot add_key(Key&& key, std::uint64_t hash) {
    if constexpr (kIsNumbered) {
      const bool is_twin = has_twins_ && held_.find_hash(hash) != kNoSlot;
      const KeySlot slot = held_.add_key(hash, is_twin ? twin_place(key, hash) : hash);
      grown_to(keys_, slot) = key;
      return slot;
    } else {
      const KeySlot slot = held_.add_key(hash);
      grown_to(keys_, slot).put(std::move(key));
      return slot;
    }
  }

  // Twins are keys with one hash. Any number can be made on purpose, so all but the first go by number.
  static std::uint64_t twin_place(KeyNumber key, std::uint64_t hash) {
    return hash + 1 + static_cast<std::uint64_t>(key);
  }

  [[gnu::noinline]] KeySlot find_twin(KeyNumber key, std::uint64_t hash) {
    has_twins_ = true;
    const auto is_same = [&](KeySlot held) { return keys_[held] == key; };
    const KeySlot first = held_.find_key(hash, is_same);
    return first != kNoSlot ? first : held_.find_key(twin_place(key, hash), is_same);
  }

  using Keys = std::vector<std::conditional_t<kIsNumbered, KeyNumber, Holder<Key>>>;

  HeldTuples held_;
  Keys keys_ = Keys(1);                // by KeySlot
  std::vector<std::uint32_t> unripe_;  // likewise
  [[no_unique_address]] Payloads<Payload> payloads_;
  Ripening ripening_;
  bool has_twins_ = false;
};

}  // namespace spillway
