#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/join/model.hpp>

namespace spillway::offline {

// An index into the events once they are sorted by key, side and time. A tuple's partners are then
// neighbours.
using Place = std::uint32_t;

struct PlaceRange {
  Place first = 0;
  Place end = 0;

  [[nodiscard]] bool empty() const { return first == end; }
  [[nodiscard]] std::uint32_t size() const { return end - first; }
};

inline constexpr std::size_t kMostEvents = UINT32_MAX - 1;

// A join on a known trace, laid out for the solvers. It does not depend on the memory.
struct Problem {
  std::span<const TraceEvent> events;
  Interval interval;
  StepRule step = StepRule::Tuple;
  Time counted_from = kEarliest;  // results made before this count nowhere

  std::vector<std::uint32_t> event_at{};  // by place
  std::vector<PlaceRange> partners{};     // by place: those in later steps that count
  std::uint64_t same_step_results = 0;    // these cost no memory

  [[nodiscard]] bool ends_step(std::size_t event) const {
    return step == StepRule::Tuple || event + 1 == events.size() ||
           events[event + 1].time != events[event].time;
  }
};

// The events must be in time order, at most kMostEvents, and outlive the problem.
Problem make_problem(std::span<const TraceEvent> events, Interval interval, StepRule step,
                     Time counted_from = kEarliest);

}  // namespace spillway::offline
