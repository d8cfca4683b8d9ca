#include <algorithm>
#include <cmath>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/aggregate/aggregate_runs.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

NetworkOutcome run_alone(const AggregateJob& job, const SamplerChoice& policy, double load,
                         std::uint64_t seed) {
  const Query& query = job.queries.front();
  const std::unique_ptr<BatchAggregate> aggregate = job.make_aggregate(query, policy, 1 / load, seed);
  AggregateLog log{.wants_kept = query.theta.has_value()};
  log.answers.reserve(query.exact.size());
  const std::int64_t start = thread_cpu_ns();
  aggregate->push(query.readings.tuples, log);
  aggregate->finish(log);
  const auto spent = static_cast<double>(thread_cpu_ns() - start);
  NetworkOutcome outcome{score_answers(query, log, aggregate->counts().kept, policy)};
  for (AnswerScore& score : outcome.scores)
    score.scores.set("ns_per_event", spent / static_cast<double>(query.readings.tuples.size()));
  return outcome;
}

void add_seed(AggregateRun& run, const AnswerScore& score) {
  run.scores.add_seed(score.scores);
  run.answers += score.answers;
  run.intervals += score.intervals;
  run.intervals_that_hold += score.intervals_that_hold;
  for (const GroupScore& seed : score.groups) {
    GroupScore& all = grown_to(run.groups, seed.group);
    all.group = seed.group;
    for (const auto measure : {&GroupScore::error, &GroupScore::relative_error, &GroupScore::bias,
                               &GroupScore::missing, &GroupScore::coverage})
      (all.*measure).add((seed.*measure).value());
  }
  if (score.worst) keep_worse(run.worst, *score.worst);
}

void keep_worst_groups(AggregateRun& run) {
  std::vector<GroupScore> worst;
  for (const GroupScore& group : run.groups) {
    if (group.missing.count() == 0) continue;
    auto place = worst.end();
    while (place != worst.begin() && (place - 1)->relative_error.value() < group.relative_error.value())
      --place;
    worst.insert(place, group);
    if (worst.size() > kMaxGroupsListed) worst.pop_back();
  }
  run.groups = std::move(worst);
  run.scores.set("worst_group_error",
                 run.groups.empty() ? std::nullopt : run.groups[0].relative_error.value());
}

std::vector<AggregateRun> empty_runs(const AggregateJob& job, const SamplerAtLoad& sampler) {
  std::vector<AggregateRun> runs;
  for (std::size_t query = 0; query < job.queries.size(); ++query) {
    for (std::size_t statistic = 0; statistic < job.queries[query].statistics.size(); ++statistic)
      runs.push_back(
          {sampler.policy->label, sampler.load, query, statistic, weights_by_time(*sampler.policy)});
  }
  return runs;
}

bool is_clearly_short(std::uint64_t held, std::uint64_t tried) {
  const auto count = static_cast<double>(tried);
  return static_cast<double>(held) < std::min(0.9 * count, 0.95 * count - 3 * std::sqrt(count * 0.95 * 0.05));
}

}  // namespace

bool AggregateRun::undercovers() const { return is_clearly_short(intervals_that_hold, intervals); }
bool AggregateRun::has_low_coverage() const {
  return scores["coverage"] && is_clearly_short(intervals_that_hold, answers);
}

void run_samplers(const AggregateJob& job, const QueryNetwork* network, std::span<SamplerAtLoad> cases,
                  bool shows_progress, Context& context) {
  const std::size_t seeds = job.spec.seeds;
  // Each outcome has a score for every group, so only so many are held at once.
  const std::size_t wave = 8 * usable_threads();
  for (std::size_t first = 0; first < cases.size() * seeds; first += wave) {
    std::vector<NetworkOutcome> outcomes(std::min(wave, cases.size() * seeds - first));
    for_each_in_parallel(outcomes.size(), [&](std::size_t at) {
      context.check();
      const SamplerAtLoad& sampler = cases[(first + at) / seeds];
      const std::uint64_t seed = job.spec.seed + (first + at) % seeds;
      outcomes[at] = network != nullptr ? network->run(*sampler.policy, sampler.load, seed)
                                        : run_alone(job, *sampler.policy, sampler.load, seed);
      if (shows_progress) context.advance();
    });
    for (std::size_t at = 0; at < outcomes.size(); ++at) {
      SamplerAtLoad& sampler = cases[(first + at) / seeds];
      const auto& [scores, rates] = outcomes[at];
      if (sampler.runs.empty()) sampler.runs = empty_runs(job, sampler);
      for (std::size_t run = 0; run < scores.size(); ++run) add_seed(sampler.runs[run], scores[run]);
      for (std::size_t node = 0; node < rates.size(); ++node) grown_to(sampler.rates, node).add(rates[node]);
      if ((first + at + 1) % seeds == 0) std::ranges::for_each(sampler.runs, keep_worst_groups);
    }
  }
}

}  // namespace spillway
