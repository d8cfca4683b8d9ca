// How long the tuples of one side live, and their ages as shares of that.
#pragma once

#include <algorithm>
#include <cmath>

#include <spillway/algorithms/join/adaptive/life_table.hpp>
#include <spillway/core/join/model.hpp>

namespace spillway::adaptive {

struct Lifetime {
  Lifetime() = default;
  // Times come in ticks, and an age lasts for one.
  Lifetime(const Interval& interval, Side side, Age window, Age tick_length) {
    const double length = static_cast<double>(interval.reach(side)) + static_cast<double>(tick_length);
    in_windows = static_cast<float>(length / static_cast<double>(window));
    per_time = static_cast<float>(1 / length);
    tick = static_cast<float>(static_cast<double>(tick_length) / length);
    ripe = std::min(share_of(interval.delay(side), 0), 0.999F);  // a float could round it to one
    // A dropped tuple never returns, so a brief peak must not push out one that pays for longer.
    constexpr float kHandicap = 0.1F;
    handicap = kHandicap / std::sqrt(in_windows);
  }

  // An age, and a part of the tick that it starts.
  [[nodiscard]] float share_of(Age age, float of_tick) const {
    return static_cast<float>(age) * per_time + of_tick * tick;
  }

  float in_windows = 1;
  float per_time = 1;
  float tick = 0;  // this and the rest are shares
  float ripe = 0;
  float handicap = 0;
};

}  // namespace spillway::adaptive
