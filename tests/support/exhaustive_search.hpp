#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

#include <spillway/tests/support/scenario.hpp>

namespace spillway::test {

// The optimum, by trying every set of tuples that could be kept after every step. For a dozen events or so.
inline std::uint64_t exhaustive_optimum(const Scenario& scenario, Time counted_from = kEarliest) {
  using Set = std::uint32_t;  // a bit per event
  const std::vector<TraceEvent>& events = scenario.events;
  std::map<Set, std::uint64_t> best{{0, 0}};
  Set lefts = 0;
  const auto count = [](Set set) { return static_cast<std::size_t>(std::popcount(set)); };
  for (std::size_t now = 0; now < events.size(); ++now) {
    if (events[now].side == Side::Left) lefts |= 1U << now;
    Set partners = 0;
    for (std::size_t earlier = 0; earlier < now && events[now].time >= counted_from; ++earlier) {
      if (joins(events[earlier], events[now], scenario.config.interval)) partners |= 1U << earlier;
    }
    for (const auto& [held, before] : std::exchange(best, {})) {
      const Set present = held | 1U << now;
      const std::uint64_t results = before + count(held & partners);
      if (!ends_step(scenario, now)) {
        best[present] = results;
        continue;
      }
      for (Set kept = present;; kept = (kept - 1) & present) {
        if (fits(scenario.config, count(kept & lefts), count(kept & ~lefts)))
          best[kept] = std::max(best[kept], results);
        if (kept == 0) break;
      }
    }
  }
  return best.at(0);  // any schedule can end by dropping everything
}

}  // namespace spillway::test
