#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/stores/payloads.hpp>
#include <spillway/core/join/stores/swept_keys.hpp>
#include <spillway/core/join/stores/tuple_ring.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// For tuples that leave in order: a ring for each side. A key has only counts until someone visits a pair,
// and then each tuple names the next of its group. Its members are LinkedStore's.
template <class Key, class Payload>
class RingStore {
 public:
  struct Place {
    Side side;
    std::uint32_t position;
  };

  explicit RingStore(Interval interval)
      : delayed_(interval.delay(Side::Left) > 0 ? Side::Left : Side::Right),
        delay_(interval.delay(delayed_)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] decltype(auto) payload(Place place) const {
    const Tuple& tuple = rings_[place.side][place.position];
    return tuple.payload.get(tuple.sequence);
  }
  void prefetch(const Key& key, std::uint64_t hash) const { keys_.prefetch(key, hash); }

  void set_now(Time now) {
    now_ = now;
    if (delay_ == 0) return;
    const Ring& ring = rings_[delayed_];
    for (; first_unripe_ != ring.end && elapsed(ring[first_unripe_].time, now) >= delay_; ++first_unripe_)
      --keys_[ring[first_unripe_].key].unripe;
  }

  [[nodiscard]] bool has_older_than(Age age, Side side) const {
    const Ring& ring = rings_[side];
    return elapsed(ring[ring.first].time, now_) > age && ring.first != ring.end;
  }

  [[nodiscard]] Place oldest(Pool pool) const {
    const auto& [left, right] = rings_.values;
    const auto side = pool == Pool::Both
                          ? static_cast<Side>(left[left.first].sequence > right[right.first].sequence)
                          : static_cast<Side>(pool);
    return {side, rings_[side].first};
  }

  [[nodiscard]] bool links_groups() const { return keys_.has_ends(); }

  KeySlot find(const Key& key, std::uint64_t hash) {
    if (!keys_.has_room_for(1)) [[unlikely]]
      sweep(1);
    return keys_.find(key, hash);
  }

  [[nodiscard]] std::size_t ripe(KeySlot key, Side side) const { return keys_[key].ripe(side); }

  template <class Visit>
  void visit_oldest(std::size_t count, KeySlot key, Side side, Visit visit) {
    if (!keys_.has_ends()) [[unlikely]]
      link_groups();
    for (std::uint32_t at = keys_.ends(key, side).oldest; count > 0; --count, at = rings_[side][at].newer)
      visit(Place{side, at});
  }

  [[gnu::always_inline]] Place add(KeySlot found, Key&& key, Payload&& payload, const Arrival& arrival) {
    Ring& ring = rings_[arrival.side];
    ring.make_room_for(1);
    const std::uint32_t position = ring.end++;
    Tuple& tuple = ring[position];
    ring[position + 1].sequence = Tuple::kNone;
    tuple.time = arrival.time;
    tuple.sequence = arrival.sequence;
    tuple.key = found;
    tuple.payload.put(std::move(payload));
    keys_.claim(found, std::move(key), arrival.hash);
    const bool is_first = keys_[found].sizes[arrival.side]++ == 0;
    if (keys_.has_ends()) link({arrival.side, position}, is_first);
    if (delay_ > 0) ++keys_[found].unripe;
    ++size_;
    return {arrival.side, position};
  }

  // It must be its side's oldest.
  [[gnu::always_inline]] void remove(Place place) {
    Ring& ring = rings_[place.side];
    Tuple& tuple = ring[place.position];
    ring.first = place.position + 1;
    --keys_[tuple.key].sizes[place.side];
    if (keys_.has_ends()) keys_.ends(tuple.key, place.side).oldest = tuple.newer;
    if (delay_ > 0 && first_unripe_ == place.position) {
      --keys_[tuple.key].unripe;
      ++first_unripe_;
    }
    --size_;
    tuple.payload.release();
  }

  void serialize(StateArchive& archive) { archive(rings_, keys_, size_, now_, first_unripe_); }

 private:
  friend class RingBatch;
  using Ring = TupleRing<Payload>;
  using Tuple = RingTuple<Payload>;

  void link(Place place, bool is_first) {
    Ring& ring = rings_[place.side];
    auto& [oldest, newest] = keys_.ends(ring[place.position].key, place.side);
    // Masks keep compilers from branching on what is hard to predict.
    const std::uint32_t if_first = 0U - static_cast<std::uint32_t>(is_first);
    ring[newest ^ ((newest ^ place.position) & if_first)].newer = place.position;
    oldest ^= (oldest ^ place.position) & if_first;
    newest = place.position;
  }

  [[gnu::noinline]] void sweep(std::size_t new_keys) {
    keys_.sweep(size_, new_keys, [&](auto change) {
      for (Ring& ring : rings_.values) {
        for (std::uint32_t at = ring.first; at != ring.end; ++at) ring[at].key = change(ring[at].key);
      }
    });
  }

  // From the newest back, so that each group's oldest comes last.
  [[gnu::noinline]] void link_groups() {
    keys_.keep_ends();
    for (const Side side : kSides) {
      Ring& ring = rings_[side];
      for (std::uint32_t at = ring.first; at != ring.end; ++at) keys_.ends(ring[at].key, side).newest = at;
      for (std::uint32_t at = ring.end; at-- != ring.first;)
        ring[at].newer = std::exchange(keys_.ends(ring[at].key, side).oldest, at);
    }
  }

  PerSide<Ring> rings_;
  SweptKeys<Key> keys_;
  std::size_t size_ = 0;
  Time now_ = kEarliest;
  Side delayed_;  // the one side that waits, if the interval leaves out zero
  Age delay_;
  std::uint32_t first_unripe_ = 0;
};

}  // namespace spillway
