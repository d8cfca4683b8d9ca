#include <algorithm>

#include <oneapi/tbb/parallel_for.h>

#include <spillway/harness/experiment/compare_join.hpp>
#include <spillway/harness/experiment/run_join.hpp>

namespace spillway {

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
    outcomes[at] = run_join(job, setups[at], {.archive = true, .worth = true});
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
  importance.add(scaled(outcome.importance));
  complete_results.add(scaled(outcome.complete_results));
  if (exact.results > 0) integrity.add(scaled(outcome.complete_results) / scaled(exact.results));
  archive.add(scaled(outcome.archive));
  peak_memory = std::max(peak_memory, rounded(scaled(outcome.peak_memory)));
  mean_memory.add(scaled(outcome.mean_memory));
  statistics_bytes = std::max(statistics_bytes, rounded(scaled(outcome.statistics_bytes)));
  ns_per_event.add(outcome.ns_per_event);
}

Comparison compare_join(const JoinJob& job, const CompareSpec& spec, Console& console) {
  Comparison comparison{job.summary(), spec, job.memories};
  add_runs(job, spec, 1, comparison, console);
  std::vector<Bounder> bounders;
  if (spec.finds_bounds)
    comparison.bounds =
        bounders.emplace_back(job, spec.bound, spec.partitions, console).at_each(job.memories);
  comparison.sizing = size_memory({&job, 1}, bounders, 1, spec, console);
  return comparison;
}

}  // namespace spillway
