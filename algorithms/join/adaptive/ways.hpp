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
  using Tags [[gnu::vector_size(16)]] = std::uint16_t;
  using Bytes [[gnu::vector_size(16)]] = char;
  const int equal =
      __builtin_ia32_pmovmskb128(std::bit_cast<Bytes>((std::bit_cast<Tags>(ways) & mask) == tag));
  return static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(equal) | 1U << 2 * kWays)) / 2;
#else
  return static_cast<std::size_t>(
      std::ranges::find_if(ways, [&](std::uint16_t way) { return (way & mask) == tag; }) - ways.begin());
#endif
}

// Ties go by `turn`. Positive floats order as their bits do, which leaves room for the way, and the loop
// becomes vector code.
template <class WorthOf>
std::size_t least_way(WorthOf worth_of, std::uint32_t turn = 0) {
  static constexpr std::array<std::uint32_t, kWays> kNumbers{0, 1, 2, 3, 4, 5, 6, 7};
  std::int32_t least = INT32_MAX;
#pragma GCC unroll 1
  for (std::size_t way = 0; way < kWays; ++way) {
    const std::uint32_t bits =
        (std::bit_cast<std::uint32_t>(worth_of(way)) & ~7U) | ((kNumbers[way] ^ turn) & 7U);
    least = std::min(least, static_cast<std::int32_t>(bits));
  }
  return (static_cast<std::uint32_t>(least) ^ turn) % kWays;
}

}  // namespace spillway::adaptive
