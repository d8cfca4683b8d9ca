#include <spillway/baselines/offline/archive_bound.hpp>
#include <spillway/baselines/offline/equal_stays.hpp>

namespace spillway::offline {
namespace {

std::uint64_t count_dropped(const Problem& problem, const Schedule& last_partner, Pool pool,
                            std::size_t memory) {
  EqualStays stays(last_partner.size(), memory);
  for (std::uint32_t first = 0, end = 0; first < last_partner.size(); first = end) {
    do {
      stays.end_those_at(end);
    } while (!problem.ends_step(end++));
    for (std::uint32_t event = first; event < end; ++event) {
      if (last_partner[event] >= end && covers(pool, problem.events[event].side))
        stays.add_or_drop(last_partner[event], event);
    }
  }
  return stays.dropped().size();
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
