// What Match::First changes. A left tuple takes the oldest right one that has not expired, so a tuple's use
// depends on the last right one of its key, whether or not that is held.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <spillway/algorithms/join/adaptive/forecaster.hpp>

namespace spillway::adaptive {

// The part of a tuple's life, at its end, in which its results would be the exact join's.
class UsefulLife {
 public:
  UsefulLife() = default;

  // The forecaster must not have observed the arrival yet.
  UsefulLife(const Arrival& arrival, const HeldTuples& held, const Forecaster& forecaster,
             const Interval& interval) {
    if (!interval.waits(Side::Right)) return;
    const float life = static_cast<float>(interval.reach(Side::Right)) + 1;
    const TupleList& rights = held.group(held.key_of_arrival(), Side::Right);
    float gap = rights.size > 0 ? static_cast<float>(held.age(rights.newest)) / life : 1;
    // The history's times are too coarse for a life that is a small part of the window.
    const float lives_per_window = static_cast<float>(interval.window()) / life;
    if (const std::optional<float> since = forecaster.windows_since(arrival.hash, Side::Right);
        since && lives_per_window < 8)
      gap = std::min(gap, *since * lives_per_window);
    if (gap >= 1) return;
    // A left one has then had its partner. The gap may be wrong, so a little is always left.
    parts_ =
        std::max<std::uint8_t>(arrival.side == Side::Left ? 0 : static_cast<std::uint8_t>(gap * kWhole), 1);
  }

  [[nodiscard]] bool is_whole() const { return parts_ == kWhole; }

  // Of the rest of its life.
  [[nodiscard]] float share_from(float age) const {
    return std::min(static_cast<float>(parts_) / (kWhole * std::max(1 - age, 0.01F)), 1.0F);
  }

 private:
  static constexpr std::uint8_t kWhole = UINT8_MAX;
  std::uint8_t parts_ = kWhole;
};

}  // namespace spillway::adaptive
