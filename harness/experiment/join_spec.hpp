// A join as the user asks for it, before its trace is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/experiment/join_job.hpp>
#include <spillway/harness/experiment/memory_size.hpp>
#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/support/console.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// lower <= right time - left time <= upper, or with `is_open` strictly between them.
struct WindowSpec {
  Duration lower;
  Duration upper;
  bool is_open = false;

  [[nodiscard]] Interval on(const TimeAxis& axis) const;
};

struct JoinSpec {
  TraceSpec trace{};
  std::optional<NamedOptions> workload{};  // in place of the trace's operands
  WindowSpec window{};
  StepRule step = StepRule::Tuple;
  Split split = Split::Shared;
  std::optional<Duration> warm_up{};
  std::vector<MemorySize> memories{};
  std::uint64_t row_bytes = 0;          // 0 if not known
  std::vector<std::string> policies{};  // with their parameters; none for all that apply
  std::uint64_t seed = 1;
};

// Reads or generates the trace, runs the exact join, and resolves the rest against them.
JoinJob prepare_join(const JoinSpec& spec, Console& console);

}  // namespace spillway
