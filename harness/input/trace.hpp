#pragma once

#include <cstdint>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/input/duration.hpp>
#include <spillway/harness/input/key_sample.hpp>
#include <spillway/harness/input/key_table.hpp>
#include <spillway/harness/support/growing_array.hpp>

namespace spillway {

// What became of the rows that were read.
struct InputCounts {
  std::uint64_t events = 0;
  std::uint64_t empty_key = 0;
  std::uint64_t late = 0;
  std::uint64_t other_side = 0;
  std::uint64_t filtered = 0;
  std::uint64_t bad = 0;

  std::uint64_t moved = 0;         // events that came after a later one, and were sorted
  std::uint64_t peak_waiting = 0;  // the most that --lateness held back at once
};

// A further column of text.
struct LabelColumn {
  KeyTable names;
  GrowingArray<std::uint32_t> ids;  // by event
};

// An operator's input, in the order in which it is processed. It is read once and shared by all runs.
struct Trace {
  GrowingArray<TraceEvent> events;
  KeyTable keys;
  TimeAxis axis;
  InputCounts counts;
  std::vector<GrowingArray<double>> numbers;  // further columns, by event; NaN where missing
  std::vector<LabelColumn> labels{};
  GrowingArray<std::uint64_t> classes{};  // by event, the hash of its class; none without --class

  // If partial, `events` has only the keys of these samples, while `counts` covers all.
  KeySample sample;
  std::uint64_t hottest_key_events = 0;  // an estimate over all keys, made only for a partial trace
};

}  // namespace spillway
