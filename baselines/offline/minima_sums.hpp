#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace spillway::offline {

// Sums min(cap, weight) over any range of some weights, in logarithmic time. It is a wavelet matrix (Claude,
// Navarro and Ordóñez, 2015) on the weights' ranks, whose levels also keep running sums.
template <class Weight, class Sum>
class MinimaSums {
 public:
  explicit MinimaSums(std::span<const Weight> weights) : distinct_(weights.begin(), weights.end()) {
    std::ranges::sort(distinct_);
    distinct_.erase(std::ranges::unique(distinct_).begin(), distinct_.end());
    std::vector<std::uint32_t> ranks;
    ranks.reserve(weights.size());
    for (const Weight weight : weights) ranks.push_back(rank_of(weight));
    for (auto bit = static_cast<unsigned>(std::bit_width(distinct_.size())); bit-- > 0;) {
      Level& level = levels_.emplace_back(Level{ranks, bit});
      for (std::size_t at = 0; at <= ranks.size(); at += kStride)
        level.samples.push_back(at == 0 ? Low{} : add_lows(level, level.samples.back(), at - kStride, at));
      level.lows = lows_before(level, ranks.size()).count;
      std::ranges::stable_partition(ranks, [&](std::uint32_t rank) { return (rank >> bit & 1U) == 0; });
    }
  }

  [[nodiscard]] Sum operator()(Weight cap, std::size_t first, std::size_t end) const {
    const std::uint32_t rank = rank_of(cap);
    std::size_t capped = end - first;
    Sum sum = 0;
    for (const Level& level : levels_) {
      const Low before = lows_before(level, first);
      const Low through = lows_before(level, end);
      if ((rank >> level.bit & 1U) == 0) {
        first = before.count;
        end = through.count;
        continue;
      }
      sum += through.sum - before.sum;
      capped -= through.count - before.count;
      first += level.lows - before.count;
      end += level.lows - through.count;
    }
    return sum + static_cast<Sum>(cap) * static_cast<Sum>(capped);
  }

 private:
  static constexpr std::size_t kStride = 16;

  // Of the weights whose rank lacks a level's bit.
  struct Low {
    Sum sum = 0;
    std::size_t count = 0;
  };

  struct Level {
    std::vector<std::uint32_t> ranks;
    unsigned bit;
    std::vector<Low> samples{};  // before each stride
    std::size_t lows = 0;
  };

  [[nodiscard]] std::uint32_t rank_of(Weight weight) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(distinct_, weight) - distinct_.begin());
  }

  [[nodiscard]] Low add_lows(const Level& level, Low low, std::size_t first, std::size_t end) const {
    for (const std::uint32_t rank : std::span(level.ranks).subspan(first, end - first)) {
      const std::uint32_t is_low = ~rank >> level.bit & 1U;
      low = {low.sum + static_cast<Sum>(distinct_[rank] * is_low), low.count + is_low};
    }
    return low;
  }

  [[nodiscard]] Low lows_before(const Level& level, std::size_t at) const {
    return add_lows(level, level.samples[at / kStride], at - at % kStride, at);
  }

  std::vector<Weight> distinct_;
  std::vector<Level> levels_;
};

}  // namespace spillway::offline
