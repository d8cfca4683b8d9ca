#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {

// Draws held tuples uniformly, for policies that tell it of each one that comes and goes.
class SlotSampler {
 public:
  explicit SlotSampler(const JoinConfig& config)
      : random_(config.seed), is_split_(config.split == Split::Even) {}

  void add(Slot slot, Side side) {
    std::vector<Slot>& slots = slots_of(pool_of(side));
    grown_to(positions_, slot) = static_cast<std::uint32_t>(slots.size());
    slots.push_back(slot);
  }

  void remove(Slot slot, Side side) {
    std::vector<Slot>& slots = slots_of(pool_of(side));
    const Slot last = slots.back();
    slots[positions_[slot]] = last;
    positions_[last] = positions_[slot];
    slots.pop_back();
  }

  // The pool must not be empty.
  Slot draw(Pool pool) {
    const std::vector<Slot>& slots = slots_of(pool);
    return slots[random_.below(slots.size())];
  }

  [[nodiscard]] std::size_t bytes() const {
    return bytes_of(slots_[Side::Left], slots_[Side::Right], positions_);
  }

 private:
  std::vector<Slot>& slots_of(Pool pool) { return slots_[is_split_ ? static_cast<Side>(pool) : Side::Left]; }

  Random random_;
  bool is_split_;
  PerSide<std::vector<Slot>> slots_;  // a shared pool uses only the first
  std::vector<std::uint32_t> positions_;
};

}  // namespace spillway
