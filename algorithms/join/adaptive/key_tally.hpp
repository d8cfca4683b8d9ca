// How often each of many keys has come on each side, in two bytes. Where most keys are rare, that one has had
// a partner at all is most of what can be known.
#pragma once

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/join/adaptive/ways.hpp>
#include <spillway/core/join/model.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

class KeyTally {
 public:
  static constexpr unsigned kMostCount = 15;

  void resize(std::size_t bytes) { resize_buckets(buckets_, bytes); }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&buckets_[bucket_of(hash, buckets_.size())]); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(buckets_); }

  [[nodiscard]] unsigned count(std::uint64_t hash, Side side) const {
    const Ways& bucket = buckets_[bucket_of(hash, buckets_.size())];
    const std::size_t way = find_way(bucket, tag_of(hash, side), kTag);
    return bucket[way % kWays] & (way < kWays ? kCount : 0U);
  }

  // What a count on each side is worth, of which only the ratio matters.
  void set_worth(const PerSide<float>& worth) {
    constexpr float kMostRatio = 32;
    const float most = std::max({worth[Side::Left], worth[Side::Right], FLT_MIN});
    for (const Side side : kSides)
      worth_[side] = static_cast<std::int16_t>(1.5F + worth[side] / most * (kMostRatio - 1));
  }

  // Returns the count before. A new key takes the place of the one whose count is worth least.
  unsigned add(std::uint64_t hash, Side side) {
    Ways& bucket = buckets_[bucket_of(hash, buckets_.size())];
    std::size_t way = find_way(bucket, tag_of(hash, side), kTag);
    const std::size_t twin = find_way(bucket, tag_of(hash, other(side)), kTag);
    unsigned entry = way < kWays ? bucket[way] : tag_of(hash, side);
    const unsigned before = entry & kCount;
    if (way == kWays) way = least_useful(bucket);
    if (twin < kWays) {
      entry |= (bucket[twin] & kCount) > 1 ? kIsAskedFor : 0U;
      if (before > 0) bucket[twin] |= kIsAskedFor;
    }
    bucket[way] = static_cast<std::uint16_t>(entry + (before < kMostCount ? 1 : 0));
    return before;
  }

  void serialize(StateArchive& archive) { archive(buckets_, worth_, turn_); }

 private:
  // An entry is ten bits of the hash, the side, whether the other side brings the key too, and the count.
  static constexpr std::uint16_t kTag = 0xFFE0;
  static constexpr std::uint16_t kIsRight = 0x20;
  static constexpr std::uint16_t kIsAskedFor = 0x10;
  static constexpr std::uint16_t kCount = kMostCount;

  static std::uint16_t tag_of(std::uint64_t hash, Side side) {
    return static_cast<std::uint16_t>((hash >> 32U << 6U) | (static_cast<unsigned>(side) * kIsRight));
  }

  std::size_t least_useful(const Ways& bucket) {
    // Now and then any way goes, so that keys of long ago cannot fill the table for good.
    constexpr std::uint32_t kTurnsPerBlind = 256;
    if (++turn_ % kTurnsPerBlind == 0) return turn_ / kTurnsPerBlind % kWays;
    const auto entries = std::bit_cast<ByWay>(bucket);
    const ByWay counts = entries & kCount;
    const ByWay halves = counts > 0 ? 2 * counts - 1 : counts;  // a key seen once may be chance
    const ByWay of_side =
        (entries & kIsRight) != 0 ? ByWay{} + worth_[Side::Right] : ByWay{} + worth_[Side::Left];
    return least_way(((entries & kIsAskedFor) != 0 ? 4 * halves : halves) * of_side, turn_);
  }

  std::vector<Ways> buckets_{Ways{}};
  PerSide<std::int16_t> worth_{{1, 1}};
  std::uint32_t turn_ = 0;
};

}  // namespace spillway::adaptive
