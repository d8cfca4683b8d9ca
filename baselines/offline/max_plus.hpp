#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace spillway::offline {

// How far past either end of what it uses `max_plus` may read `table`.
inline constexpr std::size_t kMaxPlusMargin = 64;

// out[j] = the most of table[j - p] + gains[p] over every p, for j below out.size(), with vectors.
void max_plus(const std::int64_t* table, std::span<const std::int64_t> gains, std::span<std::int64_t> out);

}  // namespace spillway::offline
