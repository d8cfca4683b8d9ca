#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include <spillway/core/support/random.hpp>

namespace spillway {

// A random permutation of 1 to `count` that needs no table: a Feistel network over the next power of four,
// applied again until its result is in range.
class Shuffle {
 public:
  Shuffle(std::uint64_t count, std::uint64_t seed)
      : count_(count), seed_(mix(seed)), half_bits_((static_cast<unsigned>(std::bit_width(count)) + 1) / 2) {}

  std::uint64_t operator()(std::uint64_t rank) const {
    std::uint64_t value = scramble(rank - 1);
    while (value >= count_) value = scramble(value);
    return value + 1;
  }

 private:
  static constexpr std::uint64_t kRounds = 4;

  [[nodiscard]] std::uint64_t scramble(std::uint64_t value) const {
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    std::uint64_t high = value >> half_bits_;
    std::uint64_t low = value & mask;
    for (std::uint64_t round = 0; round < kRounds; ++round) {
      high = std::exchange(low, high ^ (mix(seed_ + low * kRounds + round) & mask));
    }
    return high << half_bits_ | low;
  }

  std::uint64_t count_;
  std::uint64_t seed_;
  unsigned half_bits_;
};

}  // namespace spillway
