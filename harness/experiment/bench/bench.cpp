#include <array>

#include <spillway/harness/experiment/bench/bench.hpp>
#include <spillway/harness/experiment/bench/join_stream.hpp>
#include <spillway/harness/experiment/bench/reading_stream.hpp>
#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/pipeline/pipeline.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

struct PassScores {
  Scores scores;
  std::vector<NamedScores> statistics{};
};

// One policy at one level. A rig gives its stream and its workers, and scores what those return.
struct JoinRig {
  struct Worker {
    CountingJoin join;
    std::int64_t cost_ns;
    const Context& context;

    void process(std::span<const JoinEvent> events) {
      join.push(events);
      busy_work_for(events.size(), cost_ns, context);
    }

    RunOutcome finish() {
      BatchJoin& inner = join.inner();
      inner.end_tick(nullptr);
      return {.results = join.results(),
              .peak_memory = inner.counts().peak_memory,
              .mean_memory = inner.counts().mean_memory(),
              .statistics_bytes = inner.statistics_bytes()};
    }
  };

  const JoinJob& job;
  const PolicyChoice& policy;
  std::size_t level;

  [[nodiscard]] bool sees_future() const { return policy.entry->info.sees_future; }
  [[nodiscard]] bool fits(const BenchSpec& spec, const Context& context) const {
    return job.rules.limit_on != LimitOn::Footprint ||
           std::ranges::all_of(spec.layouts(), [&](const Layout& layout) {
             return run_join(job, {&policy, level, layout.workers, spec.seed}, context).fits;
           });
  }
  [[nodiscard]] JoinStream stream(std::size_t partitions, std::uint64_t laps) const {
    return {job, partitions, loop_of(job, laps)};
  }
  [[nodiscard]] Worker worker(const BenchSpec& spec, std::size_t partition, bool /*is_scored*/,
                              const Context& context) const {
    return {{job.make_join({&policy, level, spec.layout.workers, spec.seed}, partition), job.counted_from},
            spec.cost_ns,
            context};
  }

  [[nodiscard]] PassScores score(std::span<const RunOutcome> timed, const BenchSpec& spec,
                                 const Context& context) const {
    // The timed workers only count, so what needs each pair or size comes from a run of its own.
    const bool is_plain = !job.rules.knows_bytes() && job.rules.match == Match::All &&
                          job.rules.outer == Outer::None && !job.query;
    const RunOutcome apart =
        is_plain ? RunOutcome{}
                 : run_join(job, {&policy, level, timed.size(), spec.seed}, context, {.worth = true});
    const std::span<const RunOutcome> partitions = is_plain ? timed : std::span(&apart, 1);
    const auto sum = [&](auto field) {
      double all = 0;
      for (const RunOutcome& partition : partitions) all += static_cast<double>(partition.*field);
      return all;
    };
    Scores scores;
    scores.set("results", sum(&RunOutcome::results));
    scores.set("recall", share(sum(&RunOutcome::results), job.exact.results));
    if (!job.trace.arrivals.empty()) {
      scores.set("recall_of_all",
                 share(is_plain ? rounded(sum(&RunOutcome::results)) : results_in(apart.of_all),
                       job.exact.results_of_all));
    }
    scores.set("peak_memory", sum(&RunOutcome::peak_memory));
    scores.set("mean_memory", sum(&RunOutcome::mean_memory));
    scores.set("statistics_bytes", sum(&RunOutcome::statistics_bytes));
    score_rules(job, apart, 1, scores);
    return {scores};
  }

  void score_split(Scores& scores, const Scores& unsplit) const {
    scores.set("recall_lost",
               share(unsplit["results"].value_or(0) - scores["results"].value_or(0), job.exact.results));
  }
};

struct AggregateRig {
  using Pass = std::pair<std::vector<Answer>, std::uint64_t>;  // and the tuples kept

  struct Worker {
    std::unique_ptr<BatchAggregate> aggregate;
    bool keeps_answers;
    std::int64_t cost_ns;
    const Context& context;
    AggregateLog log{};

    void process(std::span<const Reading> readings) {
      const std::uint64_t kept = aggregate->counts().kept;
      aggregate->push(readings, log);
      busy_work_for(aggregate->counts().kept - kept, cost_ns, context);
      if (!keeps_answers) log.answers.clear();
    }

    Pass finish() {
      aggregate->finish(log);
      return {std::move(log.answers), aggregate->counts().kept};
    }
  };

  const AggregateJob& job;
  const SamplerChoice& policy;
  double level;

  static bool sees_future() { return false; }
  static bool fits(const BenchSpec& /*spec*/, const Context& /*context*/) { return true; }
  [[nodiscard]] ReadingStream stream(std::size_t partitions, std::uint64_t laps) const {
    return {job.queries.front(), partitions, laps};
  }
  [[nodiscard]] Worker worker(const BenchSpec& spec, std::size_t partition, bool is_scored,
                              const Context& context) const {
    return {job.make_aggregate(job.queries.front(), policy, 1 / level, derive_seed(spec.seed, partition)),
            is_scored, spec.cost_ns, context};
  }

  [[nodiscard]] PassScores score(std::span<const Pass> partitions, const BenchSpec& /*spec*/,
                                 const Context& /*context*/) const {
    AggregateLog log;
    std::uint64_t kept = 0;
    for (const auto& [answers, tuples] : partitions) {
      log.answers.insert(log.answers.end(), answers.begin(), answers.end());
      kept += tuples;
    }
    const std::vector<AnswerScore> scores = score_answers(job.queries.front(), log, kept, policy);
    return {scores[0].scores, by_statistic(job.queries.front(), scores)};
  }

  static void score_split(Scores& scores, const Scores& unsplit) {
    const std::optional<double> error = scores["error"];
    const std::optional<double> alone = unsplit["error"];
    scores.set("error_added", error && alone ? std::optional(*error - *alone) : std::nullopt);
  }
};

// Times each policy on each of the layouts, a level at a time.
template <class Rig, class Job, class Level>
Bench run_bench(const Job& job, const std::vector<Level>& levels, const BenchSpec& spec, Context& context) {
  const auto one_lap = Rig{job, job.policies.front(), levels.front()}.stream(1, 1);
  const std::size_t lap_size = one_lap.lap_size();
  require_room_to_feed(spec.layout, feed_bytes<decltype(one_lap)>(spec.layout, lap_size));
  const Topology topology = Topology::of_this_process(spec.cpus);
  warn_if_crowded(spec.layout, topology, context);
  const std::vector<Layout> layouts = spec.layouts();
  bool was_pinned = topology.pins();

  const auto play = [&](const Rig& rig, const Layout& layout, std::span<const Phase> phases, bool is_scored) {
    const BenchSpec own{layout, spec.method, spec.seed, spec.cost_ns};
    auto run =
        run_pipeline(topology, layout, rig.stream(layout.workers, laps_in(phases, lap_size)), phases, context,
                     [&](std::size_t partition) { return rig.worker(own, partition, is_scored, context); });
    was_pinned = was_pinned && run.was_pinned;
    return run;
  };
  const auto watch = [&](double seconds) {
    return watch_for_stalls(topology, spec.layout.threads(), seconds, context);
  };
  std::vector<BenchRun> runs;
  std::vector<UnfitRun> not_fitting;
  const auto bench_level = [&](Level level) {
    std::vector<Rig> rigs;
    for (const auto& policy : job.policies) {
      const Rig rig{job, policy, level};
      rig.fits(spec, context) ? rigs.push_back(rig)
                              : not_fitting.push_back({policy.label, static_cast<double>(level)});
    }
    if (rigs.empty()) return;
    const auto rig_of = [&](std::size_t at) { return rigs[at / layouts.size()]; };
    std::vector<BenchmarkCase> cases(rigs.size() * layouts.size());
    for (std::size_t at = 0; at < cases.size(); ++at) {
      cases[at] = {
          lap_size, rig_of(at).stream(1, kMaxBenchEvents / lap_size).laps(),
          [&, at](std::span<const Phase> phases) {
            return std::move(play(rig_of(at), layouts[at % layouts.size()], phases, false).phases.back());
          },
          at % layouts.size(),
          [&, at] { return time_core_to_core(topology, layouts[at % layouts.size()], context); }};
    }
    RateOnLayout baseline;
    Scores unsplit;
    time_cases(cases, spec.method, watch, context, [&](std::size_t at, const Timing& timing) {
      const Rig rig = rig_of(at);
      const RateOnLayout rate{layouts[at % layouts.size()], timing.throughput.median};
      const std::array one_pass{Phase{lap_size}};
      const auto pass = play(rig, rate.layout, one_pass, true);
      auto [scores, statistics] = rig.score(pass.results, spec, context);
      if (at % layouts.size() == 0) {
        baseline = rate;
        unsplit = rate.layout.workers == 1
                      ? scores
                      : rig.score(play(rig, spec.unsplit(), one_pass, true).results, spec, context).scores;
      }
      rig.score_split(scores, unsplit);
      runs.push_back({rig.policy.label,
                      rig.sees_future(),
                      static_cast<double>(level),
                      scores,
                      skew_of(pass.phases.front().threads),
                      {rate.layout, timing, scaling_of(rate, baseline, topology)},
                      rigs.front().policy.label,
                      statistics});
      warn_of_weak_timing(timing, cases[at], context);
    });
  };
  const bool is_whole = context.run_until_cancelled([&] { std::ranges::for_each(levels, bench_level); });
  Bench bench{setting_of(spec, topology, was_pinned, context), std::move(runs), std::move(not_fitting)};
  bench.setting.is_partial = !is_whole;
  return bench;
}

}  // namespace

Bench bench_join(const JoinJob& job, const BenchSpec& spec, Context& context) {
  require_events(job);
  return run_bench<JoinRig>(job, job.memories, spec, context);
}

Bench bench_aggregate(const AggregateJob& job, const BenchSpec& spec, Context& context) {
  const KeyTable* groups = job.queries.front().group_names;
  if (spec.layout.workers > (groups != nullptr ? groups->size() : 1))
    context.warn("there are more partitions than groups, so some workers have nothing to do");
  return run_bench<AggregateRig>(job, job.spec.loads, spec, context);
}

}  // namespace spillway
