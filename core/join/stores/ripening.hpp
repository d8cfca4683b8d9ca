#pragma once

#include <spillway/core/join/held_sides.hpp>

namespace spillway {

// Where the interval leaves out zero, only one side waits, and its tuples are too young to match at first.
// This follows where they ripen, so that a store can count each key's unripe ones with no walk over them.
class Ripening {
 public:
  explicit Ripening(Interval interval)
      : delay_(std::max(interval.delay(Side::Left), interval.delay(Side::Right))) {}

  // If not, every held tuple is ripe and the other members must not be called.
  [[nodiscard]] bool applies() const { return delay_ > 0; }

  // Calls `ripened` with the key of each tuple that has.
  template <class Ripened>
  void time_advanced(const HeldSides& held, Ripened ripened) {
    while (first_unripe_ != kNoSlot && held.age(first_unripe_) >= delay_) {
      ripened(held[first_unripe_].key);
      first_unripe_ = held[first_unripe_].in_side.newer;
    }
  }

  void admitted(Slot slot) {
    if (first_unripe_ == kNoSlot) first_unripe_ = slot;
  }

  // Returns whether it was unripe.
  bool leaving(Slot slot, const HeldSides& held) {
    if (slot == first_unripe_) first_unripe_ = held[slot].in_side.newer;
    return held.age(slot) < delay_;
  }

 private:
  Age delay_;
  Slot first_unripe_ = kNoSlot;
};

}  // namespace spillway
