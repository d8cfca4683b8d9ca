#include <algorithm>
#include <optional>

#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

#include <spillway/baselines/offline/optimum.hpp>
#include <spillway/harness/experiment/compare_join.hpp>
#include <spillway/harness/experiment/run_join.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Each partition halves its own share, so the left side may get more than half of the whole.
offline::Limits limits_of(std::size_t memory, Split split, std::size_t partitions) {
  offline::Limits limits{split, {}};
  for (std::size_t partition = 0; partition < partitions; ++partition) {
    const auto part = offline::Limits::of(even_share(memory, partitions, partition), split);
    for (const Side side : kSides) limits.per_side[side] += part.per_side[side];
  }
  return limits;
}

std::vector<Bound> find_bounds(const JoinJob& job, const CompareSpec& spec, Console& console) {
  console.begin("finding the optimum", job.memories.size());
  const auto problem = offline::make_problem(job.trace.events, job.interval, job.step, job.counted_from);
  std::vector<std::optional<Bound>> found(job.memories.size());
  tbb::parallel_for(std::size_t{0}, found.size(), [&](std::size_t at) {
    const std::size_t memory = job.memories[at];
    if (const auto optimum = offline::solve(problem, limits_of(memory, job.split, spec.partitions))) {
      found[at] = {memory, optimum->lower, optimum->upper};
    }
    console.advance();
  });
  std::vector<Bound> bounds;
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (const std::optional<Bound>& bound = found[at]) {
      bounds.push_back(*bound);
    } else {
      console.note(
          fmt::format("no bound at memory {}: one piece of the trace needs a network of over {} arcs",
                      job.memories[at], with_commas(offline::kMostArcs)));
    }
  }
  return bounds;
}

std::vector<ComparedRun> run_policies(const JoinJob& job, const CompareSpec& spec, Console& console) {
  std::vector<RunSetup> setups;
  for (const PolicyChoice& policy : job.policies) {
    for (const std::size_t memory : job.memories) {
      for (std::size_t seed = 0; seed < spec.seeds; ++seed)
        setups.push_back({&policy, memory, spec.partitions, spec.seed + seed});
    }
  }
  console.begin("running the policies", setups.size());
  std::vector<RunOutcome> outcomes(setups.size());
  const auto run = [&](std::size_t at) {
    outcomes[at] = run_join(job, setups[at]);
    console.advance();
  };
  tbb::parallel_for(std::size_t{0}, setups.size(), run, tbb::simple_partitioner());

  std::vector<ComparedRun> runs;
  for (std::size_t at = 0; at < setups.size(); ++at) {
    const PolicyChoice& policy = *setups[at].policy;
    if (at % spec.seeds == 0)
      runs.push_back({policy.label, policy.entry->info.sees_future, setups[at].memory});
    ComparedRun& total = runs.back();
    const RunOutcome& outcome = outcomes[at];
    total.results.add(static_cast<double>(outcome.results));
    total.peak_memory = std::max(total.peak_memory, outcome.peak_memory);
    total.mean_memory.add(outcome.mean_memory);
    total.statistics_bytes = std::max(total.statistics_bytes, outcome.statistics_bytes);
    total.ns_per_event.add(outcome.ns_per_event);
  }
  return runs;
}

}  // namespace

Comparison compare_join(const JoinJob& job, const CompareSpec& spec, Console& console) {
  Comparison comparison{job.summary(), spec, job.memories};
  comparison.runs = run_policies(job, spec, console);
  if (spec.finds_bounds) comparison.bounds = find_bounds(job, spec, console);
  return comparison;
}

}  // namespace spillway
