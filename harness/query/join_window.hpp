// Which times match, as the user asks for it.
#pragma once

#include <spillway/core/multi/stream_links.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// lower <= later stream's time - earlier stream's time <= upper, or with `is_open` strictly between them.
struct WindowSpec {
  Duration lower;
  Duration upper;
  bool is_open = false;

  [[nodiscard]] Interval on(const TimeAxis& axis) const;
};

struct JoinWindows {
  std::vector<WindowSpec> by_link{};  // one for each pair of neighbouring streams

  // Nothing for two streams.
  [[nodiscard]] std::optional<StreamLinks> links_on(const TimeAxis& axis) const;
  // Of two streams. For more, it reaches as far either way as any tuple does.
  [[nodiscard]] Interval on(const TimeAxis& axis) const;
};

// It tells the trace the unit and the width of the window.
JoinWindows read_join_windows(const Options& settings, TraceSpec& trace);

}  // namespace spillway
