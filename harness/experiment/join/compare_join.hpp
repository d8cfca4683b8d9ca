#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/core/support/moments.hpp>
#include <spillway/harness/experiment/engines/engine_model.hpp>
#include <spillway/harness/experiment/join/late_rows.hpp>
#include <spillway/harness/experiment/join/sizing.hpp>
#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

// One policy at one memory size, over all seeds.
struct ComparedRun {
  std::string policy;
  bool sees_future = false;
  std::size_t memory = 0;
  Scores scores{};
  bool fits = true;  // its budget, under every seed; if not, no score has a value
  std::optional<WorstCell> worst_cell{};
  std::optional<std::uint64_t> results{};  // of a single run, since a score rounds them past 2^53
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

  std::vector<Advice> advice{};          // for each target that can be reached, or else the best of the runs
  std::vector<EngineSetting> engines{};  // for each target, or else for what that run keeps
  EngineView engine_view{};
  std::vector<LatenessCost> latenesses{};
  std::vector<JoinColumns> names{};  // by source
  Age most_behind = 0;               // as in Trace

  // Null if there is none.
  [[nodiscard]] const Bound* bound_at(std::size_t memory) const;
};

// Runs every policy at every size, and finds the bounds, all in parallel. With a partial sample of the keys,
// each sample is run with its share of the memory, and its counts are scaled back up.
Comparison compare_join(const CompareSpec& spec, Context& context);

// What a run is judged by: the archive metric if that was asked for, or importance or integrity if the trace
// has them.
MeasureName sought_measure(const ExactJoin& exact);

// Fills in the advice, the engines' settings and the cost of each lateness.
void add_advice(Comparison& comparison, std::span<const JoinJob> jobs, Context& context);

// By a built-in policy that does not see the future. `policies` are those of the runs.
void note_if_default_was_beaten(const Comparison& comparison, std::span<const PolicyChoice> policies,
                                Context& context);

// Estimating a comparison from samples of the keys.
// A job for each sample of the keys.
std::vector<JoinJob> sample_jobs(const JoinSpec& join, Context& context);

// What the samples say of the exact join, and the sizes that follow from that.
Comparison estimate_exact(std::span<const JoinJob> jobs, const CompareSpec& spec);

void warn_of_weak_samples(const Comparison& total, const Sampling& sampling, std::uint64_t hottest_key_events,
                          Context& context);

}  // namespace spillway
