#pragma once

#include <cstdint>
#include <vector>

#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/support/bytes.hpp>

namespace spillway {

// Where the interval leaves out zero, a held tuple is too young to match at first. This counts each key's
// tuples that are old enough, so that counting an arrival's results needs no walk over them.
class Ripening {
 public:
  explicit Ripening(Interval interval)
      : side_(interval.delay(Side::Left) > 0 ? Side::Left : Side::Right), delay_(interval.delay(side_)) {}

  // If not, every held tuple is ripe and the other members must not be called.
  [[nodiscard]] bool applies() const { return delay_ > 0; }
  [[nodiscard]] std::uint32_t ripe(KeySlot key) const { return ripe_[key]; }

  void time_advanced(const HeldTuples& held) {
    while (first_unripe_ != kNoSlot && held.age(first_unripe_) >= delay_) {
      ++ripe_[held[first_unripe_].key];
      first_unripe_ = held[first_unripe_].in_side.newer;
    }
  }

  void admitted(Slot slot, const HeldTuples& held) {
    grown_to(ripe_, held[slot].key);
    if (first_unripe_ == kNoSlot) first_unripe_ = slot;
  }

  void leaving(Slot slot, const HeldTuples& held) {
    if (held.age(slot) >= delay_) --ripe_[held[slot].key];
    if (slot == first_unripe_) first_unripe_ = held[slot].in_side.newer;
  }

 private:
  Side side_;
  Age delay_;
  Slot first_unripe_ = kNoSlot;
  std::vector<std::uint32_t> ripe_{0};
};

}  // namespace spillway
