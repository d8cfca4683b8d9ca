// What one result of a tuple is likely to be worth, where importance or integrity is asked for: the lesser of
// two weights or one side's, and the mean of two completenesses. Recent tuples of the other side stand for
// its partners.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include <spillway/core/join/policy.hpp>

namespace spillway::adaptive {

class ResultWorth {
 public:
  explicit ResultWorth(WeightOf weight_of = WeightOf::Smaller) : weight_of_(weight_of) {}

  float of(const Arrival& arrival) {
    const Attributes& own = arrival.attributes;
    is_needed_ = is_needed_ || own.weight != 1 || own.completeness != 1;
    return is_needed_ ? weigh(own, arrival.side) : 1;
  }

 private:
  static constexpr std::size_t kRemembered = 32;

  struct Recent {
    std::array<double, kRemembered> weights{};
    std::size_t count = 0;
    double completeness = 1;
  };

  [[gnu::noinline]] float weigh(const Attributes& own, Side side) {
    constexpr double kPace = 1.0 / 256;
    Recent& mine = recent_[side];
    mine.weights[mine.count++ % kRemembered] = own.weight;
    mine.completeness += kPace * (own.completeness - mine.completeness);
    if (unit_ == 0) unit_ = own.weight;

    const Recent& partners = recent_[other(side)];
    const std::size_t known = std::min(partners.count, kRemembered);
    // One more partner as heavy as itself keeps a rare heavy tuple ahead of the rest.
    const bool is_own = weight_of_ == (side == Side::Left ? WeightOf::Left : WeightOf::Right);
    const bool is_smaller = weight_of_ == WeightOf::Smaller;
    double weight = is_smaller || is_own ? own.weight : partners.weights[0];
    for (std::size_t at = 0; at < known; ++at)
      weight += is_smaller ? std::min(own.weight, partners.weights[at])
                : is_own   ? own.weight
                           : partners.weights[at];
    const double worth =
        weight / static_cast<double>(known + 1) * (own.completeness + partners.completeness) / 2;
    return worth > 0 ? static_cast<float>(std::clamp(worth / unit_, 1e-15, 1e15)) : 0;
  }

  WeightOf weight_of_;
  bool is_needed_ = false;
  double unit_ = 0;  // the first weight, since a float cannot hold every scale
  PerSide<Recent> recent_;
};

}  // namespace spillway::adaptive
