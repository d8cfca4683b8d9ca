// A join as the user asks for it, before its trace is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/experiment/join_completeness.hpp>
#include <spillway/harness/experiment/join_job.hpp>
#include <spillway/harness/experiment/memory_size.hpp>
#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/policies/registry.hpp>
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
  bool has_completeness = false;  // from the trace's last number column, or from the cadence
  std::optional<Cadence> cadence{};
  PerSide<Wanted> classes{};
  PolicyRegistry registry{};  // where `policies` are looked up
};

// Reads or generates the trace, and derives its completeness if there is a cadence.
Trace obtain_trace(const JoinSpec& spec, Console& console, const TraceWatcher& watcher = {});

// Runs the exact join on the trace, and resolves the rest of the specification against them.
JoinJob make_job(Trace loaded, const JoinSpec& spec, Console& console);

inline JoinJob prepare_join(const JoinSpec& spec, Console& console) {
  return make_job(obtain_trace(spec, console), spec, console);
}

}  // namespace spillway
