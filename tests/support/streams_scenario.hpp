// A small join of several streams to test with, and its definition, written out with no regard for speed.
#pragma once

#include <bit>
#include <map>

#include <spillway/core/multi/stream_links.hpp>
#include <spillway/tests/support/any_scenario.hpp>

namespace spillway::test {

using Members = std::vector<std::uint64_t>;  // events, by stream

struct StreamsScenario {
  std::vector<TraceEvent> events{};
  std::size_t streams = 3;
  std::vector<Interval> between{};  // or none, under the window
  Time window = 0;
  std::size_t memory = 0;
  Time counted_from = kEarliest;
  std::vector<std::size_t> sizes{};  // by event, or none

  [[nodiscard]] StreamLinks links() const {
    return between.empty() ? StreamLinks::window(streams, static_cast<Age>(window))
                           : StreamLinks::between(between);
  }
  [[nodiscard]] std::size_t stream_of(std::size_t event) const { return stream_in(events[event].side); }
  [[nodiscard]] std::size_t size_of(std::size_t event) const { return sizes.empty() ? 1 : sizes[event]; }

  // The latest that another member can be, after one of this stream.
  [[nodiscard]] Time reach(std::size_t stream) const {
    if (between.empty()) return window - 1;
    Time latest = kEarliest;
    Time sum = 0;
    for (std::size_t link = stream; link < between.size(); ++link)
      latest = std::max(latest, sum += between[link].upper);
    sum = 0;
    for (std::size_t link = stream; link-- > 0;) latest = std::max(latest, sum -= between[link].lower);
    return latest;
  }

  [[nodiscard]] bool may_follow(const Members& members, std::size_t event) const {
    if (stream_of(event) != members.size()) return false;
    return std::ranges::all_of(members, [&](std::uint64_t member) {
      const Time offset = events[event].time - events[member].time;
      if (events[member].key != events[event].key) return false;
      if (between.empty()) return std::abs(offset) < window;
      const Interval& link = between[members.size() - 1];
      return member != members.back() || (link.lower <= offset && offset <= link.upper);
    });
  }

  // Those that count, sorted.
  [[nodiscard]] std::vector<Members> results() const {
    std::vector<Members> all{{}};
    for (std::size_t stream = 0; stream < streams; ++stream) {
      for (const Members& start : std::exchange(all, {})) {
        for (std::size_t event = 0; event < events.size(); ++event) {
          if (may_follow(start, event)) all.emplace_back(start).push_back(event);
        }
      }
    }
    std::erase_if(
        all, [&](const Members& members) { return events[std::ranges::max(members)].time < counted_from; });
    return all;
  }
};

inline std::ostream& operator<<(std::ostream& out, const StreamsScenario& scenario) {
  out << scenario.streams << " streams, memory " << scenario.memory << ", window " << scenario.window
      << ", from " << scenario.counted_from;
  for (const auto& [lower, upper] : scenario.between) out << " [" << lower << ',' << upper << ']';
  for (std::size_t at = 0; at < scenario.events.size(); ++at) {
    out << ' ' << scenario.events[at].time << '/' << scenario.stream_of(at) << '/' << scenario.events[at].key
        << '/' << scenario.size_of(at);
  }
  return out;
}

inline StreamsScenario any_streams(int most_streams, ScenarioSize most) {
  const Scenario two = any_scenario(most);
  StreamsScenario scenario{.events = two.events,
                           .streams = static_cast<std::size_t>(any_between(2, most_streams)),
                           .window = any_between(1, most.reach),
                           .memory = two.config.memory};
  for (TraceEvent& event : scenario.events)
    event.side = side_for(static_cast<std::size_t>(any_between(0, static_cast<int>(scenario.streams) - 1)));
  if (any_between(0, 3) > 0) scenario.between.resize(scenario.streams - 1);
  for (Interval& link : scenario.between) link = any_interval(most.reach);
  RC_LOG() << scenario << '\n';
  return scenario;
}

// A bit for each of the first 32 events.
inline std::uint32_t set_of(const Members& members) {
  std::uint32_t set = 0;
  for (const std::uint64_t member : members) set |= 1U << member;
  return set;
}

// By trying every set of tuples that could be kept after every event. For a dozen events or so.
inline std::uint64_t exhaustive_optimum(const StreamsScenario& scenario) {
  std::vector<std::vector<std::uint32_t>> completed_by(scenario.events.size());
  for (const Members& members : scenario.results())
    completed_by[std::ranges::max(members)].push_back(set_of(members));
  const auto fits = [&](std::uint32_t set) {
    std::size_t size = 0;
    for (; set != 0; set &= set - 1)
      size += scenario.size_of(static_cast<std::size_t>(std::countr_zero(set)));
    return size <= scenario.memory;
  };
  std::map<std::uint32_t, std::uint64_t> best{{0, 0}};
  for (std::size_t now = 0; now < scenario.events.size(); ++now) {
    for (auto [held, results] : std::exchange(best, {})) {
      const std::uint32_t present = held | 1U << now;
      for (const std::uint32_t needed : completed_by[now]) results += (needed & ~present) == 0 ? 1U : 0U;
      for (std::uint32_t kept = present;; kept = (kept - 1) & present) {
        if (fits(kept)) best[kept] = std::max(best[kept], results);
        if (kept == 0) break;
      }
    }
  }
  return best.at(0);
}

}  // namespace spillway::test
