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

}  // namespace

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

void add_runs(const JoinJob& job, const CompareSpec& spec, double scale, Comparison& comparison,
              Console& console) {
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

  comparison.runs.resize(setups.size() / spec.seeds);
  for (std::size_t at = 0; at < setups.size(); ++at) {
    ComparedRun& total = comparison.runs[at / spec.seeds];
    total.policy = setups[at].policy->label;
    total.sees_future = setups[at].policy->entry->info.sees_future;
    total.memory = comparison.memories[at / spec.seeds % comparison.memories.size()];
    total.add(outcomes[at], job.exact, scale);
    // Rounding a sample's memory up must not show a policy above its limit.
    if (scale > 1 && outcomes[at].peak_memory <= setups[at].memory)
      total.peak_memory = std::min(total.peak_memory, total.memory);
  }
}

void ComparedRun::add(const RunOutcome& outcome, const ExactJoin& exact, double scale) {
  const auto scaled = [&](auto count) { return static_cast<double>(count) * scale; };
  results.add(scaled(outcome.results));
  if (exact.results > 0) recall.add(scaled(outcome.results) / scaled(exact.results));
  peak_memory = std::max(peak_memory, rounded(scaled(outcome.peak_memory)));
  mean_memory.add(scaled(outcome.mean_memory));
  statistics_bytes = std::max(statistics_bytes, rounded(scaled(outcome.statistics_bytes)));
  ns_per_event.add(outcome.ns_per_event);
}

Bound scaled_mean(std::span<const Bound> bounds, std::size_t memory, double scale) {
  Estimate lower;
  Estimate upper;
  for (const Bound& bound : bounds) {
    lower.add(static_cast<double>(bound.lower) * scale);
    upper.add(static_cast<double>(bound.upper) * scale);
  }
  return {memory, rounded(lower.mean()), rounded(upper.mean())};
}

Comparison compare_join(const JoinJob& job, const CompareSpec& spec, Console& console) {
  Comparison comparison{job.summary(), spec, job.memories};
  add_runs(job, spec, 1, comparison, console);
  if (spec.finds_bounds) comparison.bounds = find_bounds(job, spec, console);
  return comparison;
}

}  // namespace spillway
