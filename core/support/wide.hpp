#pragma once

#include <compare>
#include <cstdint>

namespace spillway {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// Scales a uniform 64-bit value onto [0, range) by its high bits.
constexpr std::uint64_t scale_to(std::uint64_t value, std::uint64_t range) {
  return static_cast<std::uint64_t>((Uint128{value} * range) >> 64U);
}

// Orders a × b against c × d exactly; each product may need 192 bits.
constexpr std::strong_ordering compare_products(Uint128 a, std::uint64_t b, Uint128 c, std::uint64_t d) {
  if ((a | c) >> 64U == 0) [[likely]]
    return Uint128{static_cast<std::uint64_t>(a)} * b <=> Uint128{static_cast<std::uint64_t>(c)} * d;
  const Uint128 low_ab = Uint128{static_cast<std::uint64_t>(a)} * b;
  const Uint128 low_cd = Uint128{static_cast<std::uint64_t>(c)} * d;
  const Uint128 high_ab = (a >> 64U) * b + (low_ab >> 64U);
  const Uint128 high_cd = (c >> 64U) * d + (low_cd >> 64U);
  if (high_ab != high_cd) return high_ab <=> high_cd;
  return static_cast<std::uint64_t>(low_ab) <=> static_cast<std::uint64_t>(low_cd);
}

}  // namespace spillway
