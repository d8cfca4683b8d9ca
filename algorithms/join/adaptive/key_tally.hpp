// How often each of many keys has come on each side, in two bytes. Where most keys are rare, that one has had
// a partner at all is most of what can be known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/join/adaptive/ways.hpp>
#include <spillway/core/join/model.hpp>
#include <spillway/core/support/bytes.hpp>

namespace spillway::adaptive {

class KeyTally {
 public:
  void resize(std::size_t bytes) { resize_buckets(buckets_, bytes); }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&buckets_[bucket_of(hash, buckets_.size())]); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(buckets_); }

  [[nodiscard]] unsigned count(std::uint64_t hash, Side side) const {
    const Ways& bucket = buckets_[bucket_of(hash, buckets_.size())];
    const std::size_t way = find_way(bucket, tag_of(hash, side), kTag);
    return bucket[way % kWays] & (way < kWays ? kCount : 0U);
  }

  // Returns the count before. A new key takes the place of the one whose count is worth least.
  unsigned add(std::uint64_t hash, Side side, const PerSide<float>& worth_of_count) {
    Ways& bucket = buckets_[bucket_of(hash, buckets_.size())];
    std::size_t way = find_way(bucket, tag_of(hash, side), kTag);
    if (way == kWays) {
      way = free_a_way(bucket, worth_of_count);
      bucket[way] = tag_of(hash, side);
    }
    const unsigned before = bucket[way] & kCount;
    if (before < kCount) ++bucket[way];
    if (const std::size_t twin = find_way(bucket, tag_of(hash, other(side)), kTag); twin < kWays) {
      if (before > 0) bucket[twin] |= kIsAskedFor;
      if ((bucket[twin] & kCount) > 1) bucket[way] |= kIsAskedFor;
    }
    return before;
  }

 private:
  // An entry is ten bits of the hash, the side, whether the other side brings the key too, and the count.
  static constexpr std::uint16_t kTag = 0xFFE0;
  static constexpr std::uint16_t kIsRight = 0x20;
  static constexpr std::uint16_t kIsAskedFor = 0x10;
  static constexpr std::uint16_t kCount = 0xF;

  static std::uint16_t tag_of(std::uint64_t hash, Side side) {
    return static_cast<std::uint16_t>((hash >> 32U << 6U) | (static_cast<unsigned>(side) * kIsRight));
  }

  std::size_t free_a_way(Ways& bucket, const PerSide<float>& worth_of_count) {
    const float left = worth_of_count[Side::Left];
    const float right = worth_of_count[Side::Right];
    const std::size_t way = least_way(
        [&](std::size_t at) {
          const int entry = bucket[at];
          const int halves = std::max(2 * (entry & kCount) - 1, 0);  // a key seen once may be chance
          return static_cast<float>((entry & kIsAskedFor) != 0 ? 4 * halves : halves) *
                 ((entry & kIsRight) != 0 ? right : left);
        },
        ++turn_);
    // A bucket full of keys that have repeated ages, so that old ones cannot fill it for good.
    if ((bucket[way] & kCount) > 1) {
      for (std::uint16_t& entry : bucket)
        entry = static_cast<std::uint16_t>(entry - ((entry & kCount) > 1 ? 1 : 0));
    }
    return way;
  }

  std::vector<Ways> buckets_{Ways{}};
  std::uint32_t turn_ = 0;
};

}  // namespace spillway::adaptive
