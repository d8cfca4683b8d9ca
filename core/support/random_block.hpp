#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <spillway/core/support/random.hpp>

namespace spillway {

// The draws of a Random, made a block at a time, with vector instructions where the CPU has them.
class RandomBlock {
 public:
  explicit RandomBlock(std::uint64_t seed) : random_(seed) {}

  // At least one of the next draws, and at most so many.
  std::span<const std::uint64_t> take(std::uint64_t most) {
    if (taken_ == kSize) [[unlikely]]
      refill();
    const std::size_t count = std::min<std::uint64_t>(most, kSize - taken_);
    taken_ += count;
    return {&draws_[taken_ - count], count};
  }

  // Nearly always what `below` will give after so many more draws.
  [[nodiscard]] std::uint64_t later_below(std::uint64_t limit, std::size_t draws) const {
    return scale_to(draws_[(taken_ + draws) % kSize], limit);
  }

  std::uint64_t below(std::uint64_t limit) {
    if (taken_ == kSize) [[unlikely]]
      refill();
    return scale_to(draws_[taken_++], limit);
  }

 private:
  static constexpr std::size_t kSize = 128;

  [[gnu::always_inline]] void fill() {
    Random random = random_;
    for (std::uint64_t& draw : draws_) draw = random.next();
    random_ = random;
    taken_ = 0;
  }

#if defined(__x86_64__)
  [[gnu::target("avx512dq,avx512vl")]] void fill_by_avx512() { fill(); }
  [[gnu::target("avx2")]] void fill_by_avx2() { fill(); }
#endif

  [[gnu::noinline]] void refill() {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) return fill_by_avx512();
    if (__builtin_cpu_supports("avx2")) return fill_by_avx2();
#endif
    fill();
  }

  Random random_;
  std::size_t taken_ = kSize;
  std::array<std::uint64_t, kSize> draws_{};
};

}  // namespace spillway
