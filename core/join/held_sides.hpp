#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/flat_array.hpp>
#include <spillway/core/support/state_archive.hpp>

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

// Each side's tuples in order of arrival: all that a policy needs if it does not look at keys.
//
// Slot 0 is a dummy that absorbs writes to missing neighbours, so that linking needs no branches.
class HeldSides {
 public:
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] const HeldTuple& operator[](Slot slot) const { return tuples_[slot]; }
  [[nodiscard]] Age age(Slot slot) const { return elapsed(tuples_[slot].time, now_); }
  [[nodiscard]] const TupleList& side(Side side) const { return sides_[side]; }

  [[nodiscard]] bool holds(Slot slot, Pool pool = Pool::Both) const {
    return slot < tuples_.size() && tuples_[slot].key != kNoSlot &&
           (pool == Pool::Both || covers(pool, tuples_[slot].side));
  }

  [[nodiscard]] std::size_t size(Pool pool = Pool::Both) const {
    return pool == Pool::Both ? size_ : sides_[static_cast<Side>(pool)].size;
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

  // The rest is for the owner.

  // The dummy is never older than zero.
  void set_now(Time now) { tuples_[kNoSlot].time = now_ = now; }
  [[nodiscard]] bool has_older_than(Age limit, Side side) const { return age(sides_[side].oldest) > limit; }

 protected:
  Slot add_to_side(KeySlot key, Side side, std::uint64_t sequence) {
    if (free_slot_ == kNoSlot) [[unlikely]] {
      grow();
    }
    const Slot slot = free_slot_;
    free_slot_ = tuples_[slot].in_side.newer;
    link_in_side(slot, key, side, sequence);
    return slot;
  }

  void remove_from_side(Slot slot) {
    unlink_from_side(slot);
    tuples_[slot].key = kNoSlot;
    tuples_[slot].in_side.newer = free_slot_;
    free_slot_ = slot;
  }

  void link_in_side(Slot slot, KeySlot key, Side side, std::uint64_t sequence) {
    HeldTuple& tuple = tuples_[slot];
    TupleList& list = sides_[side];
    const Slot last = list.newest;
    tuple.time = now_;
    tuple.sequence = sequence;
    tuple.in_side = {last, kNoSlot};
    tuple.key = key;
    tuple.side = side;
    (last == kNoSlot ? list.oldest : tuples_[last].in_side.newer) = slot;
    list.newest = slot;
    ++list.size;
    ++size_;
  }

  void unlink_from_side(Slot slot) {
    TupleList& list = sides_[tuples_[slot].side];
    const auto [older, newer] = tuples_[slot].in_side;
    (older == kNoSlot ? list.oldest : tuples_[older].in_side.newer) = newer;
    (newer == kNoSlot ? list.newest : tuples_[newer].in_side.older) = older;
    --list.size;
    --size_;
  }

  // Whether a group is empty is hard to predict, so these two do not branch on it. Neither counts.
  template <class Ends>
  void link_in_group(Ends& group, Slot slot) {
    const Slot last = group.newest;
    tuples_[slot].in_group = {last, kNoSlot};
    tuples_[last].in_group.newer = slot;
    group.oldest = if_missing(last, slot, group.oldest);
    group.newest = slot;
  }

  template <class Ends>
  void unlink_from_group(Ends& group, Slot slot) {
    const auto [older, newer] = tuples_[slot].in_group;
    tuples_[older].in_group.newer = newer;
    tuples_[newer].in_group.older = older;
    group.oldest = if_missing(older, newer, group.oldest);
    group.newest = if_missing(newer, older, group.newest);
  }

  void serialize_sides(StateArchive& archive) { archive(tuples_, sides_, size_, free_slot_, now_); }

  void set_key(Slot slot, KeySlot key) { tuples_[slot].key = key; }
  void set_newer_in_group(Slot slot, Slot newer) { tuples_[slot].in_group.newer = newer; }
  [[nodiscard]] std::size_t tuple_bytes() const { return tuples_.bytes(); }

 private:
  // `chosen` if `neighbour` is missing, else `otherwise`. Masks keep compilers from branching on it.
  static Slot if_missing(Slot neighbour, Slot chosen, Slot otherwise) {
    return otherwise ^ ((otherwise ^ chosen) & (0U - static_cast<Slot>(neighbour == kNoSlot)));
  }

  [[gnu::noinline]] void grow() {
    if (tuples_.size() == UINT32_MAX) throw std::length_error("a join holds fewer than 2^32 tuples");
    tuples_.lengthen(tuples_.size() + 1);
    free_slot_ = static_cast<Slot>(tuples_.size() - 1);
  }

  FlatArray<HeldTuple> tuples_{
      1, HeldTuple{.time = kEarliest, .sequence = UINT64_MAX, .in_side = {}, .in_group = {}}};
  PerSide<TupleList> sides_;
  std::size_t size_ = 0;
  Slot free_slot_ = kNoSlot;
  Time now_ = kEarliest;
};

}  // namespace spillway
