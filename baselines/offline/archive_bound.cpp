#include <algorithm>
#include <vector>

#include <spillway/baselines/offline/archive_bound.hpp>

namespace spillway::offline {
namespace {

std::uint64_t count_dropped(const Problem& problem, const Schedule& last_partner, Pool pool,
                            std::size_t memory) {
  std::vector<std::uint32_t> ends;  // a max-heap; stays that are over sink to its bottom
  std::vector<std::uint32_t> ending_at(last_partner.size());
  std::size_t held = 0;
  std::uint64_t dropped = 0;
  for (std::uint32_t event = 0; event < last_partner.size(); ++event) {
    held -= ending_at[event];
    if (last_partner[event] > event && covers(pool, problem.events[event].side)) {
      ++held;
      ++ending_at[last_partner[event]];
      ends.push_back(last_partner[event]);
      std::ranges::push_heap(ends);
    }
    for (; held > memory && problem.ends_step(event); --held, ++dropped) {
      --ending_at[ends.front()];
      std::ranges::pop_heap(ends);
      ends.pop_back();
    }
    if (ends.size() > 2 * held + 16) {
      std::erase_if(ends, [&](std::uint32_t end) { return end <= event; });
      std::ranges::make_heap(ends);
    }
  }
  return dropped;
}

}  // namespace

std::uint64_t archive_upper_bound(const Problem& problem, const Limits& limits) {
  Schedule last_partner = empty_schedule(problem);
  for (Place place = 0; place < last_partner.size(); ++place) {
    const PlaceRange partners = problem.partners[place];
    if (!partners.empty()) last_partner[problem.event_at[place]] = problem.event_at[partners.end - 1];
  }
  std::uint64_t complete = last_partner.size();
  for (const Pool pool : limits.pools()) complete -= count_dropped(problem, last_partner, pool, limits[pool]);
  return complete;
}

}  // namespace spillway::offline
