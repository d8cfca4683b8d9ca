#pragma once

#include <cstdint>

#include <spillway/core/support/wide.hpp>

namespace spillway {

// Spreads every input bit over the whole word, one to one. The constants are SplitMix64's.
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

// A seed for one of several independent users of the same seed.
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t stream) {
  return stream == 0 ? seed : mix(mix(seed) + stream);
}

// SplitMix64 (Steele, Lea and Flood, 2014). The distributions of <random> differ between standard
// libraries; these give the same draws everywhere.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(mix(seed)) {}

  constexpr std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15U); }
  constexpr std::uint64_t below(std::uint64_t limit) { return scale_to(next(), limit); }
  // Uniform on [0, 1).
  constexpr double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace spillway
