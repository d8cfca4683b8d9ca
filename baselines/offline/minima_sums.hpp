#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spillway::offline {

// Sums min(cap, weight) over any range of some weights, without visiting them. It is a wavelet matrix
// (Claude, Navarro and Ordóñez, 2015) on the weights' ranks, whose levels also keep running sums.
template <std::integral Weight, class Sum>
class MinimaSums {
 public:
  explicit MinimaSums(std::span<const Weight> weights) : distinct_(weights.begin(), weights.end()) {
    std::ranges::sort(distinct_);
    distinct_.erase(std::ranges::unique(distinct_).begin(), distinct_.end());
    std::vector<std::uint32_t> ranks;
    ranks.reserve(weights.size());
    for (const Weight weight : weights) ranks.push_back(rank_of(weight));
    const std::size_t strides = ranks.size() / kStride;
    for (auto bit = static_cast<unsigned>(std::bit_width(distinct_.size())); bit-- > 0;) {
      Level& level = levels_.emplace_back(Level{ranks, bit, {0}, {0}});
      for (std::size_t stride = 0; stride < strides; ++stride) {
        const std::size_t first = stride * kStride;
        level.counts.push_back(level.counts.back() + count_lows(level, first, first + kStride));
        level.sums.push_back(level.sums.back() + add_lows(level, first, first + kStride));
      }
      level.lows = lows_before(level, ranks.size());
      std::ranges::stable_partition(ranks, [&](std::uint32_t rank) { return (rank >> bit & 1U) == 0; });
    }
  }

  [[nodiscard]] Sum operator()(Weight cap, std::size_t first, std::size_t end) const {
    const std::uint32_t rank = rank_of(cap);
    std::size_t capped = end - first;
    Sum sum = 0;
    for (const Level& level : levels_) {
      if (first == end) break;
      const std::size_t before = lows_before(level, first);
      const std::size_t through = lows_before(level, end);
      if ((rank >> level.bit & 1U) == 0) {
        first = before;
        end = through;
        continue;
      }
      sum += sum_before(level, end) - sum_before(level, first);
      capped -= through - before;
      first += level.lows - before;
      end += level.lows - through;
    }
    return sum + static_cast<Sum>(cap) * static_cast<Sum>(capped);
  }

 private:
  static constexpr std::size_t kStride = 16;

  // A weight is low if its rank lacks the level's bit.
  struct Level {
    std::vector<std::uint32_t> ranks;
    unsigned bit;
    std::vector<std::size_t> counts;  // of the lows before each stride
    std::vector<Sum> sums;            // and of their weights
    std::size_t lows = 0;
  };

  [[nodiscard]] std::uint32_t rank_of(Weight weight) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(distinct_, weight) - distinct_.begin());
  }

  static std::size_t count_lows(const Level& level, std::size_t first, std::size_t end) {
    std::uint32_t count = 0;
    for (std::size_t at = first; at < end; ++at) count += ~level.ranks[at] >> level.bit & 1U;
    return count;
  }

  static std::size_t lows_before(const Level& level, std::size_t at) {
    return level.counts[at / kStride] + count_lows(level, at - at % kStride, at);
  }

  [[nodiscard]] Sum add_lows(const Level& level, std::size_t first, std::size_t end) const {
    Sum sum = 0;
    for (const std::uint32_t rank : std::span(level.ranks).subspan(first, end - first))
      sum += static_cast<Sum>(distinct_[rank] * (~rank >> level.bit & 1U));
    return sum;
  }

  [[nodiscard]] Sum sum_before(const Level& level, std::size_t at) const {
    return level.sums[at / kStride] + add_lows(level, at - at % kStride, at);
  }

  std::vector<Weight> distinct_;
  std::vector<Level> levels_;
};

}  // namespace spillway::offline
