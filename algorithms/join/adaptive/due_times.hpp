// When each slot's rank is next to be refreshed. A scan in turn finds those that are due a little late, and
// costs less than a queue would.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

// Its times are in windows.
class DueTimes {
 public:
  [[nodiscard]] std::size_t bytes() const { return bytes_of(steps_); }

  void reserve(std::size_t slots) {
    const std::size_t size = (slots + kBlock - 1) / kBlock * kBlock;
    steps_.reserve(size);
    steps_.resize(size, now_ + kLongAfter);
  }

  void set_now(double now) { now_ = static_cast<Step>(static_cast<std::int64_t>(now * kStepsPerWindow)); }
  void set(Slot slot, float wait) { steps_[slot] = now_ + 1 + static_cast<Step>(wait * kStepsPerWindow); }
  // For some million windows, after which it must be put off again.
  void put_off(Slot slot) { steps_[slot] = now_ + kLongAfter; }

  // The next slot that is due in the rest of this block or in the next, or else `kNone`.
  Slot next() {
    for (int blocks = 0; blocks < 2; ++blocks) {
      if (turn_ >= steps_.size()) turn_ = 0;
      if (const std::uint32_t are_due = due_in_block() >> turn_ % kBlock; are_due != 0) {
        turn_ += static_cast<Slot>(std::countr_zero(are_due));
        return turn_++;
      }
      turn_ += kBlock - turn_ % kBlock;
    }
    return kNone;
  }

  static constexpr Slot kNone = UINT32_MAX;

  void serialize(StateArchive& archive) { archive(steps_, now_, turn_); }

 private:
  using Step = std::uint32_t;  // wraps round
  static constexpr Step kLongAfter = 1U << 30U;
  static constexpr float kStepsPerWindow = 256;
  static constexpr Slot kBlock = 16;

  // A bit for each slot. The loop becomes vector code.
  [[nodiscard]] std::uint32_t due_in_block() const {
    static constexpr std::array<std::uint32_t, kBlock> kBits{1,   2,   4,    8,    16,   32,   64,    128,
                                                             256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const Step* const steps = &steps_[turn_ - turn_ % kBlock];
    std::uint32_t not_due = 0;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < kBlock; ++at)
      not_due |= static_cast<std::uint32_t>(static_cast<std::int32_t>(now_ - steps[at]) >> 31) & kBits[at];
    return not_due ^ 0xFFFFU;
  }

  std::vector<Step> steps_ = std::vector<Step>(kBlock, kLongAfter);
  Step now_ = 0;
  Slot turn_ = 0;
};

}  // namespace spillway::adaptive
