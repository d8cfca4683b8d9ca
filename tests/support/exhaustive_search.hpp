#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <spillway/tests/support/scenario.hpp>

namespace spillway::test {

// The optimum, by trying every set of tuples that could be kept after every step. For a dozen events or so.
inline double exhaustive_optimum(const Scenario& scenario) {
  using Set = std::uint32_t;  // a bit per event
  const std::vector<TraceEvent>& events = scenario.events;
  std::map<Set, double> best{{0, 0}};
  Set lefts = 0;
  const Pairs exact = nested_loop_join(scenario);
  const auto count = [&](Set set) {
    std::size_t size = 0;
    for (; set != 0; set &= set - 1)
      size += scenario.size_of(static_cast<std::size_t>(std::countr_zero(set)));
    return size;
  };
  for (std::size_t now = 0; now < events.size(); ++now) {
    if (events[now].side == Side::Left) lefts |= 1U << now;
    Set partners = 0;
    for (const auto& [left, right] : exact) {
      if (std::max(left, right) == now && events[now].time >= scenario.counted_from)
        partners |= 1U << std::min(left, right);
    }
    for (const auto& [held, before] : std::exchange(best, {})) {
      const Set present = held | 1U << now;
      double results = before;
      for (Set met = held & partners; met != 0; met &= met - 1)
        results += scenario.worth_of(now, static_cast<std::size_t>(std::countr_zero(met)));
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

struct ArchiveOptima {
  std::size_t complete = 0;  // tuples that met all of their partners
  std::size_t own_stay = 0;  // tuples that met all of their later partners
};

// Whether memory allows each tuple to be held until the given event.
inline bool stays_fit(const Scenario& scenario, const std::vector<std::size_t>& until) {
  for (std::size_t now = 0; now < until.size(); ++now) {
    PerSide<std::size_t> held;
    for (std::size_t tuple = 0; tuple <= now; ++tuple)
      held[scenario.events[tuple].side] += until[tuple] > now ? 1U : 0U;
    if (ends_step(scenario, now) && !fits(scenario.config, held[Side::Left], held[Side::Right])) return false;
  }
  return true;
}

// Tries every set of tuples as the ones to complete, holding only what that set needs.
inline ArchiveOptima exhaustive_archive(const Scenario& scenario) {
  const std::size_t events = scenario.events.size();
  const Pairs pairs = nested_loop_join(scenario);
  ArchiveOptima best;
  for (std::uint32_t set = 0; set < 1U << events; ++set) {
    const auto size = static_cast<std::size_t>(std::popcount(set));
    if (size <= std::min(best.complete, best.own_stay)) continue;
    std::vector<std::size_t> for_itself(events);
    std::vector<std::size_t> for_either(events);
    for (const auto& [left, right] : pairs) {
      const auto [earlier, later] = std::minmax<std::size_t>({left, right});
      if (scenario.events[later].time < scenario.counted_from) continue;
      if ((set & 1U << earlier) != 0) for_itself[earlier] = std::max(for_itself[earlier], later);
      if ((set & (1U << earlier | 1U << later)) != 0)
        for_either[earlier] = std::max(for_either[earlier], later);
    }
    if (size > best.own_stay && stays_fit(scenario, for_itself)) best.own_stay = size;
    if (size > best.complete && stays_fit(scenario, for_either)) best.complete = size;
  }
  return best;
}

}  // namespace spillway::test
