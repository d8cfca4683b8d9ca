#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/trace/duration.hpp>
#include <spillway/harness/trace/key_sample.hpp>
#include <spillway/harness/trace/roles.hpp>

namespace spillway {

struct SourceSpec {
  std::string path;  // a file, a folder or a glob; "-" is standard input
  Roles roles{};     // the same in every source, but for their columns. Without a key, all rows have one
  std::uint32_t stream = 0;  // of its events, unless it has a side column
};

// How far ahead of its file's latest time a row may be before it must wait.
struct JumpSpec {
  bool is_checked = true;
  std::optional<Duration> limit{};  // by default it follows the width and the gaps
  Duration width{};                 // of the query's window
};

struct TraceSpec {
  std::vector<SourceSpec> sources{};
  std::vector<std::string> sides{};  // the side column's values by stream, or none for the usual two
  std::size_t streams = 2;           // of a join
  bool by_rows = false;              // an event's time is its position in its own stream
  Duration window{};                 // any length of the query that is not zero: its unit decides the axis
  std::optional<std::int64_t> time_unit{};
  std::optional<Duration> lateness{};
  KeySample sample{};
  ReadOptions read{};
  // What a row takes beside its size while it waits to be put in order; 0 where bytes are not known.
  std::size_t bytes_per_waiting_row = 0;
  bool keeps_arrivals = false;             // under a lateness
  std::uint64_t most_events = UINT64_MAX;  // of each source; the rest is not read

  JumpSpec jump{};            // for a live stream, or under a lateness
  std::string rejects{};      // the file that keeps the late, leaping and bad rows
  bool is_live = false;       // such rows are then told of as they come
  bool may_be_empty = false;  // as one batch of a longer stream may
  std::optional<Time>
      follows{};  // that stream's latest date, which tells the two passes of a repeated hour apart

  [[nodiscard]] bool has(const Role& role) const {
    return !sources.empty() && sources.front().roles.slot(role);
  }
  // Times are counted as the whole numbers that they are for as long as this and the input allow.
  [[nodiscard]] bool may_stay_whole() const { return (by_rows || !window.has_unit) && !time_unit; }
};

}  // namespace spillway
