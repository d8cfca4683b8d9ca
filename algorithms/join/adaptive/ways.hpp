// What the two tables of keys share: buckets of eight ways, in which both sides of a key lie together.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/support/wide.hpp>

namespace spillway::adaptive {

inline constexpr std::size_t kWays = 8;
using Ways = std::array<std::uint16_t, kWays>;
// A number for each way, all of which are worked on at once.
using ByWay [[gnu::vector_size(sizeof(Ways))]] = std::int16_t;
using UnsignedByWay [[gnu::vector_size(sizeof(Ways))]] = std::uint16_t;

// By the low bits, since the high ones are the same for all keys of a partition.
inline std::size_t bucket_of(std::uint64_t hash, std::size_t buckets) {
  return scale_to(hash << 32U, buckets);
}

// Hashes are not kept, so each new bucket is a copy of the old one in which most of its keys lay.
template <class Bucket>
void resize_buckets(std::vector<Bucket>& buckets, std::size_t bytes) {
  std::vector<Bucket> resized(std::max<std::size_t>(bytes / sizeof(Bucket), 1));
  for (std::size_t at = 0; at < resized.size(); ++at)
    resized[at] = buckets[(2 * at + 1) * buckets.size() / (2 * resized.size())];
  buckets = std::move(resized);
}

// The first way whose masked bits are the tag, or kWays.
inline std::size_t find_way(const Ways& ways, std::uint16_t tag, std::uint16_t mask = UINT16_MAX) {
#ifdef __SSE2__
  using Bytes [[gnu::vector_size(16)]] = char;
  const int equal =
      __builtin_ia32_pmovmskb128(std::bit_cast<Bytes>((std::bit_cast<UnsignedByWay>(ways) & mask) == tag));
  return static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(equal) | 1U << 2 * kWays)) / 2;
#else
  return static_cast<std::size_t>(
      std::ranges::find_if(ways, [&](std::uint16_t way) { return (way & mask) == tag; }) - ways.begin());
#endif
}

// Worths must be within ±4,095, which leaves room for the way. Ties go by `turn`.
inline std::size_t least_way(ByWay worths, std::uint32_t turn = 0) {
  const auto shuffle = static_cast<std::int16_t>(turn % kWays);
  const ByWay ordered = worths * 8 + (ByWay{0, 1, 2, 3, 4, 5, 6, 7} ^ shuffle);
  std::int16_t least = INT16_MAX;
#pragma GCC unroll 1
  for (const std::int16_t one : std::bit_cast<std::array<std::int16_t, kWays>>(ordered))
    least = std::min(least, one);
  return static_cast<std::size_t>((least ^ shuffle) & 7);
}

}  // namespace spillway::adaptive
