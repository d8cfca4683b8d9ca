#pragma once

#include <algorithm>
#include <cstdint>

#include <spillway/core/support/wide.hpp>
#include <spillway/core/time.hpp>

namespace spillway {

// Plays the times from `first` to `last` again and again, each lap starting `gap` after the end of the one
// before. It starts earlier than the trace, and then gives fewer laps, only where 64 bits force it to.
class TimeLoop {
 public:
  // Requires gap > 0 and wanted_laps > 0.
  TimeLoop(Time first, Time last, Age gap, std::uint64_t wanted_laps) {
    const Age span = elapsed(first, last);
    const Uint128 period = Uint128{span} + gap;
    laps_ = static_cast<std::uint64_t>(std::min<Uint128>(wanted_laps, (kForever - span) / period + 1));
    period_ = static_cast<Age>(period);  // it fits if there is a second lap
    const Age needed = (laps_ - 1) * period_;
    head_start_ = needed - std::min(needed, elapsed(last, kLatest));
  }

  [[nodiscard]] std::uint64_t laps() const { return laps_; }

  // Requires lap < laps(). The sum may wrap on the way, but its result is in range.
  [[nodiscard]] Time in_lap(Time time, std::uint64_t lap) const {
    return static_cast<Time>(static_cast<Age>(time) + (lap * period_ - head_start_));
  }

 private:
  std::uint64_t laps_ = 1;
  Age period_ = 0;
  Age head_start_ = 0;
};

}  // namespace spillway
