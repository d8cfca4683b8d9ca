#include <algorithm>
#include <cmath>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/aggregate/compare_aggregate.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

AnswerScore run_alone(const AggregateJob& job, const SamplerChoice& policy, double load, std::uint64_t seed) {
  const Query& query = job.queries.front();
  const std::unique_ptr<BatchAggregate> aggregate = job.make_aggregate(query, policy, 1 / load, seed);
  AggregateLog log{.wants_kept = query.theta.has_value()};
  log.answers.reserve(query.exact.size());
  const std::int64_t start = thread_cpu_ns();
  aggregate->push(query.readings.tuples, log);
  aggregate->finish(log);
  const auto spent = static_cast<double>(thread_cpu_ns() - start);
  AnswerScore score = score_answers(query, log, aggregate->counts().kept);
  score.scores.set("ns_per_event", spent / static_cast<double>(query.readings.tuples.size()));
  return score;
}

void warn_of_poor_coverage(const AggregateJob& job, std::span<const AggregateRun> runs, Context& context) {
  for (const SamplerChoice& policy : job.policies) {
    const AggregateRun* worst = nullptr;
    double lowest = 1;
    for (const AggregateRun& run : runs) {
      if (run.policy != policy.label || !run.undercovers()) continue;
      const double coverage =
          static_cast<double>(run.intervals_that_hold) / static_cast<double>(run.intervals);
      if (coverage < lowest) worst = &run;
      lowest = std::min(lowest, coverage);
    }
    if (worst == nullptr) continue;
    const std::string& query = job.queries[worst->query].spec.name;
    context.warn(
        fmt::format("{}: coverage is poor: only {:.0f}% of its 95% intervals hold the exact answer at load "
                    "{}{}, so do not rely on them",
                    policy.label, std::floor(100 * lowest), worst->load,
                    query.empty() ? "" : " in query " + in_quotes(query)));
  }
}

void add_runs(const AggregateJob& job, const SamplerChoice& policy, double load,
              std::span<const NetworkOutcome> seeds, std::span<const std::optional<double>> best_gains,
              AggregateComparison& comparison) {
  for (std::size_t query = 0; query < job.queries.size(); ++query) {
    AggregateRun run{
        .policy = policy.label, .load = load, .query = query, .best_theta_gain = best_gains[query]};
    for (const NetworkOutcome& outcome : seeds) run.add(outcome.queries[query]);
    comparison.runs.push_back(std::move(run));
  }
  if (comparison.nodes.empty()) return;
  Placement placement{policy.label, load, std::vector<Moments>(comparison.nodes.size())};
  for (const NetworkOutcome& outcome : seeds) {
    for (std::size_t node = 0; node < outcome.rates.size(); ++node)
      placement.rates[node].add(outcome.rates[node]);
  }
  comparison.placements.push_back(std::move(placement));
}

}  // namespace

void AggregateRun::add(const AnswerScore& score) {
  scores.add_seed(score.scores);
  intervals += score.intervals;
  intervals_that_hold += score.intervals_that_hold;
}

bool AggregateRun::undercovers() const {
  const auto tried = static_cast<double>(intervals);
  const auto held = static_cast<double>(intervals_that_hold);
  const double by_chance = 3 * std::sqrt(tried * 0.95 * 0.05);
  return held < 0.9 * tried && held < 0.95 * tried - by_chance;
}

AggregateComparison compare_aggregate(const AggregateJob& job, Context& context) {
  const std::size_t seeds = job.spec.seeds;
  const std::vector<double>& loads = job.spec.loads;
  AggregateComparison comparison{seeds};
  std::optional<QueryNetwork> network;
  if (job.spec.has_query_file) comparison.nodes = network.emplace(job).nodes();

  std::vector<NetworkOutcome> outcomes(loads.size() * job.policies.size() * seeds);
  context.begin("running the samplers", outcomes.size());
  const auto run = [&](std::size_t at) {
    context.check();
    const SamplerChoice& policy = job.policies[at / seeds % job.policies.size()];
    const double load = loads[at / seeds / job.policies.size()];
    const std::uint64_t seed = job.spec.seed + at % seeds;
    outcomes[at] =
        network ? network->run(policy, load, seed) : NetworkOutcome{{run_alone(job, policy, load, seed)}};
    context.advance();
  };
  for_each_in_parallel(outcomes.size(), run);

  std::span<const NetworkOutcome> rest = outcomes;
  for (const double load : loads) {
    std::vector<std::optional<double>> best_gains(job.queries.size());
    if (!network) best_gains.front() = best_theta_gain(job.queries.front(), 1 / load);
    for (const SamplerChoice& policy : job.policies) {
      add_runs(job, policy, load, rest.first(seeds), best_gains, comparison);
      rest = rest.subspan(seeds);
    }
  }
  warn_of_poor_coverage(job, comparison.runs, context);
  return comparison;
}

}  // namespace spillway
