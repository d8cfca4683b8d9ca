#pragma once

#include <cstdint>
#include <vector>

#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// Knows which held tuples have made a pair, with no visit to each that an arrival meets.
class MatchMarks {
 public:
  explicit MatchMarks(Interval interval)
      : delays_{{interval.delay(Side::Left), interval.delay(Side::Right)}} {}

  void set(Slot slot, bool has_matched) { grown_to(by_slot_, slot) = has_matched ? 1 : 0; }

  // An arrival has met every tuple of this group that was old enough.
  void group_met(KeySlot key, Side side, Time time, std::uint64_t sequence) {
    grown_to(by_group_, key)[side] = {time, sequence};
  }

  // A key's slot may have served another key, whose meetings all came before this tuple.
  [[nodiscard]] bool has_matched(Slot slot, const HeldTuples& held) const {
    const HeldTuple& tuple = held[slot];
    if (by_slot_[slot] != 0) return true;
    if (tuple.key >= by_group_.size()) return false;
    const Meeting& last = by_group_[tuple.key][tuple.side];
    return last.sequence > tuple.sequence && elapsed(tuple.time, last.time) >= delays_[tuple.side];
  }

  void serialize(StateArchive& archive) { archive(by_slot_, by_group_); }

 private:
  struct Meeting {
    Time time = 0;
    std::uint64_t sequence = 0;
  };

  PerSide<Age> delays_;
  std::vector<std::uint8_t> by_slot_;
  FlatArray<PerSide<Meeting>> by_group_ = FlatArray<PerSide<Meeting>>(0);
  static_assert(sizeof(PerSide<Meeting>) == bytes_per_key(Outer::Full) - kBytesPerKey);
};

}  // namespace spillway
