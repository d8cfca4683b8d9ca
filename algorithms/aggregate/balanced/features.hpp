// What a sample must agree with its pane on: the sum of a column, or how much of it lies beyond a threshold.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/aggregate/model.hpp>

namespace spillway::balanced {

struct Feature {
  enum class Kind : std::uint8_t { Mean, Sum, Extreme, Tail };

  Kind kind = Kind::Mean;
  std::uint32_t column = 0;
  // For a tail:
  double share = 0;  // of the values that lie beyond its threshold
  double sign = 1;   // of the direction in which they do
  double tilt = 0;   // the part of the budget that goes to them alone

  bool operator==(const Feature&) const = default;
};

inline std::vector<Feature> features_of(std::span<const Statistic> statistics) {
  std::vector<Feature> features;
  const auto add = [&](const Feature& feature) {
    if (std::ranges::find(features, feature) == features.end()) features.push_back(feature);
  };
  for (const auto& [function, column, percentile] : statistics) {
    if (percentile) {
      // The pane's percentile is known only at its end, so there is a threshold on either side of the guess.
      const double tail = std::clamp(std::min(*percentile, 1 - *percentile), 1e-4, 0.5);
      const double sign = *percentile < 0.5 ? -1 : 1;
      const double wide = tail + std::min(1.5 * tail, 0.1);
      add({Feature::Kind::Tail, column, wide, sign, 0.7 * std::max(1 - 2 * wide, 0.0)});
      add({Feature::Kind::Tail, column, 0.8 * tail, sign});
    } else if (function == Function::Avg || function == Function::Sum) {
      add({function == Function::Avg ? Feature::Kind::Mean : Feature::Kind::Sum, column});
    } else if (function != Function::Count) {
      add({Feature::Kind::Extreme, column});
    }
  }
  return features;
}

}  // namespace spillway::balanced
