// How each stream engine frees rows, and the interval in which it holds least. docs/engines.md has the
// sources.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include <spillway/harness/experiment/engines/engine_rows.hpp>

namespace spillway {

// Both engines take a row that is exactly as far behind as their delay for late, and then lose ties. So the
// delay that they are given is a millisecond more than the lateness.
constexpr Time engine_delay(Time lateness) { return lateness + 1; }

struct IntervalSearch {
  const EngineRows& rows;
  std::size_t end;                    // of the rows that it may look at
  std::span<const EnginePair> pairs;  // of those, in order of delay
  std::size_t needed;                 // of the pairs; one at least
  Interval widest;
  Time lateness;
  Time grain;  // of the times, and so of the ends
  std::function<bool()> has_time;
};

// A search gives nothing if not even the widest interval makes enough.
EngineRun run_flink(const EngineRows& rows, Interval interval, Time lateness);
std::optional<Interval> search_flink(const IntervalSearch& search);

EngineRun run_kafka_streams(const EngineRows& rows, Interval interval, Time lateness);
std::optional<Interval> search_kafka_streams(const IntervalSearch& search);

}  // namespace spillway
