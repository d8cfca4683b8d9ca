#include <algorithm>
#include <cmath>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/aggregate/compare_aggregate.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string where_of(const AggregateJob& job, const AggregateRun& run) {
  const std::string name = job.name_of(run.query, run.statistic);
  return fmt::format("at load {}{}", run.load,
                     name.empty() ? "" : (job.spec.has_query_file ? " in query " : " in ") + in_quotes(name));
}

[[gnu::cold]] void warn_of_intervals(const AggregateJob& job, const SamplerChoice& policy,
                                     std::span<const AggregateRun> runs, Context& context) {
  const AggregateRun* lowest = nullptr;
  const AggregateRun* smallest = nullptr;
  for (const AggregateRun& run : runs) {
    if (run.policy != policy.label) continue;
    // A percentile that only withholds its intervals gets the note instead.
    const bool is_poor =
        run.has_low_coverage() && !run.covers_truth() && (run.undercovers() || !run.scores["too_small"]);
    if (is_poor && (lowest == nullptr || run.scores["coverage"] < lowest->scores["coverage"])) lowest = &run;
    if (run.scores["too_small"] > (smallest != nullptr ? smallest->scores["too_small"] : 0.05))
      smallest = &run;
  }
  if (lowest != nullptr) {
    const std::uint64_t withheld = lowest->answers - lowest->intervals;
    context.warn(fmt::format(
        "{}: coverage is poor: only {:.1f}% of its answers have a 95% interval that holds the exact one {}{}",
        policy.label, 100 * lowest->scores["coverage"].value_or(0), where_of(job, *lowest),
        lowest->undercovers() ? ", so do not rely on them"
                              : fmt::format(", since {:.1f}% rest on too few tuples to have one",
                                            100 * share(withheld, lowest->answers).value_or(0))));
  }
  if (smallest == nullptr) return;
  context.note(
      message("{}: the sample is too small for that percentile in {:.0f}% of the answers {}, which get no "
              "interval and "
              "lean towards the middle; lower the load, or lengthen the windows",
              policy.label, 100 * smallest->scores["too_small"].value_or(0), where_of(job, *smallest)));
}

// Rounded down to three digits, so that it can be typed.
double next_load(double load, double factor) {
  const double unit = std::pow(10.0, 2 - std::floor(std::log10(load * factor)));
  const double digits = std::floor(load * factor * unit + 1e-6);
  return unit >= 1 ? digits / unit : digits * std::round(1 / unit);
}

// Error need not grow steadily with the load, so it climbs from 1 to the first that fails: in long steps
// while the error is far below the target, and in steps of 2% near it.
[[gnu::cold]] BearableLoad find_bearable_load(const AggregateJob& job, const QueryNetwork* network,
                                              const SamplerChoice& policy, double target, Context& context) {
  constexpr double kFineStep = 1.02;
  // A missing answer is scored as the one before, which for a steady series is good at any load.
  constexpr double kMaxMissing = 0.2;
  BearableLoad found{policy.label};
  double most_load = 1;
  for (const Query& query : job.queries)
    most_load = std::max(most_load, static_cast<double>(query.readings.tuples.size()));
  double failed = HUGE_VAL;
  for (double load = 1; load <= most_load;) {
    SamplerAtLoad trial{&policy, load};
    run_samplers(job, network, {&trial, 1}, false, context);
    const AggregateRun* worst = trial.runs.data();
    double missing = 0;
    for (const AggregateRun& run : trial.runs) {
      if (run.scores["worst_group_error"] > worst->scores["worst_group_error"]) worst = &run;
      missing = std::max(missing, run.scores["missing"].value_or(0));
    }
    const bool holds = worst->scores["worst_group_error"] <= target && missing <= kMaxMissing;
    if (holds || !found.load)
      found = {policy.label, holds ? std::optional(load) : std::nullopt, *worst, missing};
    if (!found.load || found.worst.is_by_time) break;
    if (!holds) failed = load;
    const double used =
        std::max(found.worst.scores["worst_group_error"].value_or(0) / target, found.missing / kMaxMissing);
    load = next_load(*found.load, used < 0.5 ? 1.25 : (used < 0.8 ? 1.08 : kFineStep));
    if (load >= failed) load = next_load(*found.load, kFineStep);
    if (load >= failed) break;
  }
  if (found.worst.is_by_time && found.load) found.load = 1 / found.worst.scores["kept"].value_or(1);
  return found;
}

}  // namespace

[[gnu::cold]] AggregateComparison compare_aggregate(const AggregateJob& job, Context& context) {
  AggregateComparison comparison{job.spec.seeds};
  const std::unique_ptr<QueryNetwork> network =
      job.spec.has_query_file ? std::make_unique<QueryNetwork>(job) : nullptr;
  if (network) comparison.nodes = network->nodes();

  std::vector<SamplerAtLoad> cases;
  for (const double load : job.spec.loads) {
    for (const SamplerChoice& policy : job.policies) cases.push_back({&policy, load});
  }
  context.begin("running the samplers", cases.size() * job.spec.seeds);
  run_samplers(job, network.get(), cases, true, context);
  std::optional<double> best_gain;
  for (SamplerAtLoad& sampler : cases) {
    if (!network && sampler.policy == job.policies.data())
      best_gain = best_theta_gain(job.queries.front(), 1 / sampler.load);
    for (AggregateRun& run : sampler.runs)
      comparison.runs.emplace_back(std::move(run)).best_theta_gain = best_gain;
    if (network) comparison.placements.push_back({sampler.policy->label, sampler.load, sampler.rates});
  }
  for (const SamplerChoice& policy : job.policies) warn_of_intervals(job, policy, comparison.runs, context);
  if (!job.spec.target_error) return comparison;

  if (!job.queries.front().truth.empty())
    context.note(
        message("`target-error` is against the exact answers from the measured values, not against `truth`"));
  comparison.bearable.resize(job.policies.size());
  context.begin("finding each sampler's load", job.policies.size());
  for_each_in_parallel(job.policies.size(), [&](std::size_t at) {
    comparison.bearable[at] =
        find_bearable_load(job, network.get(), job.policies[at], *job.spec.target_error, context);
    context.advance();
  });
  return comparison;
}

}  // namespace spillway
