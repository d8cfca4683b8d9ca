#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/core/support/moments.hpp>
#include <spillway/harness/experiment/rounded.hpp>
#include <spillway/harness/experiment/run_join.hpp>
#include <spillway/harness/experiment/sizing.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

// One policy at one memory size, over all seeds.
struct ComparedRun {
  std::string policy;
  bool sees_future = false;
  std::size_t memory = 0;
  Moments results{};
  Moments recall{};
  Moments importance{};
  Moments complete_results{};
  Moments integrity{};
  Moments archive{};
  std::size_t peak_memory = 0;
  Moments mean_memory{};
  std::size_t statistics_bytes = 0;
  Moments ns_per_event{};

  // Adds one outcome on a trace whose exact join is `exact`, and whose counts stand for `scale` times as
  // many.
  void add(const RunOutcome& outcome, const ExactJoin& exact, double scale);
};

// How a comparison was estimated from samples of the keys.
struct Sampling {
  double share = 1;
  std::size_t samples = 1;
  Moments exact_results{};
  Moments exact_peak{};
};

struct Comparison {
  JoinSummary join;
  CompareSpec spec;
  std::vector<std::size_t> memories;
  std::vector<Bound> bounds{};      // for the sizes that have one
  std::vector<ComparedRun> runs{};  // by policy, then by memory
  std::vector<Sizing> sizing{};
  std::optional<Sampling> sampling{};
};

// Runs every policy at every size and adds the outcomes, times `scale`, to the comparison's runs. The job's
// sizes stand for the comparison's, one for one.
void add_runs(const JoinJob& job, const CompareSpec& spec, double scale, Comparison& comparison,
              Console& console);

// Runs every policy at every size, and finds the bounds, all in parallel.
Comparison compare_join(const JoinJob& job, const CompareSpec& spec, Console& console);

}  // namespace spillway
