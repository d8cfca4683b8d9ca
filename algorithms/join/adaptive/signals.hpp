// What the past of a tuple's key says, as rates: how fast each side has brought it, over four spans of time.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace spillway::adaptive {

using Spans [[gnu::vector_size(16)]] = float;  // from the shortest to the longest

inline float sum_of(Spans spans) { return (spans[0] + spans[1]) + (spans[2] + spans[3]); }

// Two to each power, none of which may be positive. It is within a thousandth, and the same on any machine.
inline Spans powers_of_two(Spans powers) {
  using Whole [[gnu::vector_size(16)]] = std::int32_t;
  constexpr float kLeast = -24;
  powers = powers > kLeast ? powers : kLeast;
  const Whole whole = __builtin_convertvector(powers, Whole);
  const Spans rest = powers - __builtin_convertvector(whole, Spans);
  return std::bit_cast<Spans>((whole + 127) << 23) *
         (1 + rest * (0.6931F + rest * (0.2322F + 0.0391F * rest)));
}

// Also used for a weight or a sum for each signal.
struct Signals {
  Spans partners{};
  Spans own{};  // the tuple itself left out

  Signals operator+(const Signals& added) const { return {partners + added.partners, own + added.own}; }
  Signals operator*(const Signals& factors) const { return {partners * factors.partners, own * factors.own}; }
  Signals operator/(const Signals& divisors) const {
    return {partners / divisors.partners, own / divisors.own};
  }
  Signals operator+(float added) const { return {partners + added, own + added}; }
  Signals operator*(float factor) const { return {partners * factor, own * factor}; }
  [[nodiscard]] float sum() const { return sum_of(partners + own); }
};

// In a byte each, to the nearest quarter of an octave from 2^-32 up.
class PackedSignals {
 public:
  PackedSignals() = default;
  explicit PackedSignals(const Signals& signals) {
    const auto bits = std::bit_cast<std::array<std::int32_t, kCount>>(signals);
    for (std::size_t at = 0; at < kCount; ++at) {
      const std::int32_t step = ((bits[at] + (1 << (kDropped - 1))) >> kDropped) - kLeast;
      steps_[at] = static_cast<std::uint8_t>(step < 0 ? 0 : step > UINT8_MAX ? UINT8_MAX : step);
    }
  }

  [[nodiscard]] Signals unpacked() const {
    std::array<std::int32_t, kCount> bits{};
    for (std::size_t at = 0; at < kCount; ++at) bits[at] = (steps_[at] + kLeast) << kDropped;
    return std::bit_cast<Signals>(bits);
  }

 private:
  static constexpr std::size_t kCount = sizeof(Signals) / sizeof(float);
  static constexpr int kDropped = 21;
  static constexpr std::int32_t kLeast = std::bit_cast<std::int32_t>(0x1p-32F) >> kDropped;

  std::array<std::uint8_t, kCount> steps_{};
};

}  // namespace spillway::adaptive
