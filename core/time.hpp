#pragma once

#include <cstdint>
#include <limits>

namespace spillway {

// A moment, in any one unit. The whole range is valid.
using Time = std::int64_t;
// The distance between two moments. It is unsigned so that no two times are too far apart.
using Age = std::uint64_t;

inline constexpr Time kEarliest = std::numeric_limits<Time>::min();
inline constexpr Time kLatest = std::numeric_limits<Time>::max();
inline constexpr Age kForever = std::numeric_limits<Age>::max();

// Requires earlier <= later.
constexpr Age elapsed(Time earlier, Time later) {
  return static_cast<Age>(later) - static_cast<Age>(earlier);
}

// Stops at the latest time rather than wrapping.
constexpr Time after(Time time, Age age) {
  return age >= elapsed(time, kLatest) ? kLatest : static_cast<Time>(static_cast<Age>(time) + age);
}

}  // namespace spillway
