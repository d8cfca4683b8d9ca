#include <algorithm>
#include <map>
#include <numeric>

#include <spillway/harness/experiment/bench/join_stream.hpp>
#include <spillway/harness/experiment/bench/reading_stream.hpp>
#include <spillway/harness/experiment/overload/overload_rig.hpp>
#include <spillway/harness/experiment/overload/overload_runs.hpp>
#include <spillway/harness/experiment/overload/slow_cpu_bounds.hpp>

namespace spillway {
namespace {

class DroppingJoin {
 public:
  DroppingJoin(std::unique_ptr<Dropper> dropper, CountingJoin join)
      : dropper_(std::move(dropper)), join_(std::move(join)) {}

  void take(std::span<const JoinEvent> events, double share, std::vector<std::uint32_t>& kept) {
    dropper_->choose(events, share, kept);
    chosen_.clear();
    for (const std::uint32_t at : kept) chosen_.push_back(events[at]);
    if (!chosen_.empty()) join_.push(chosen_);
  }

  [[nodiscard]] std::uint64_t finish() const { return join_.results(); }

 private:
  std::unique_ptr<Dropper> dropper_;
  CountingJoin join_;
  std::vector<JoinEvent> chosen_;
};

struct JoinTrial {
  using Stream = JoinStream;

  const JoinJob& job;
  RunSetup setup;
  const DropperEntry* dropper;

  [[nodiscard]] Stream stream(std::uint64_t laps) const {
    return {job, setup.partitions, loop_of(job, laps)};
  }
  // A warm-up belongs to the start of the trace, so such a trace is played once.
  [[nodiscard]] std::uint64_t most_laps() const {
    const std::uint64_t countable = INT64_MAX / std::max<std::uint64_t>(job.exact.results_of_all, 1);
    return job.counted_from > kEarliest
               ? 1
               : loop_of(job, std::min(kMaxBenchEvents / job.trace.events.size(), countable)).laps();
  }
  [[nodiscard]] DroppingJoin operation(std::size_t partition) const {
    return {dropper->make(
                {.interval = job.interval, .seed = derive_seed(setup.seed, setup.partitions + partition)}),
            {job.make_join(setup, partition), job.counted_from}};
  }
};

class SampledOperation {
 public:
  explicit SampledOperation(std::unique_ptr<BatchAggregate> aggregate) : aggregate_(std::move(aggregate)) {}

  void take(std::span<const Reading> readings, double share, std::vector<std::uint32_t>& kept) {
    // No weight could stand for tuples that had no chance.
    constexpr double kMinShare = 1e-4;
    share = std::max(share, kMinShare);
    if (share != share_) aggregate_->set_rate(share);
    share_ = share;
    const std::uint64_t first = aggregate_->counts().offered;
    aggregate_->push(readings, log_);
    // A series may keep a reading from before these, which is work that falls due now.
    for (const AggregateLog::Kept& tuple : log_.kept)
      kept.push_back(static_cast<std::uint32_t>(std::max(tuple.reading, first) - first));
    log_.kept.clear();
  }

  std::vector<Answer> finish() {
    aggregate_->finish(log_);
    return std::move(log_.answers);
  }

 private:
  std::unique_ptr<BatchAggregate> aggregate_;
  AggregateLog log_{.wants_kept = true};
  double share_ = 1;
};

struct AggregateTrial {
  using Stream = ReadingStream;

  const AggregateJob& job;
  const SamplerChoice& policy;
  const BenchSpec& bench;

  [[nodiscard]] const Query& query() const { return job.queries.front(); }
  [[nodiscard]] Stream stream(std::uint64_t laps) const { return {query(), bench.layout.workers, laps}; }
  // Every answer is held until it is scored.
  [[nodiscard]] std::uint64_t most_laps() const {
    constexpr std::size_t kMaxAnswers = 1'000'000;
    return stream(std::min(kMaxAnswers / query().exact.size() + 1,
                           kMaxBenchEvents / query().readings.tuples.size()))
        .laps();
  }
  [[nodiscard]] SampledOperation operation(std::size_t partition) const {
    return SampledOperation(job.make_aggregate(query(), policy, 1, derive_seed(bench.seed, partition)));
  }
};

// The exact answers of a trace that is played in laps, for the runs to share.
class LoopedAnswers {
 public:
  const std::vector<Answer>& of(const Query& query, std::uint64_t laps, const Context& context) {
    constexpr std::size_t kMaxKept = 8;
    if (laps == 1) return query.exact;
    if (by_laps_.size() == kMaxKept && !by_laps_.contains(laps)) by_laps_.clear();
    std::vector<Answer>& answers = by_laps_[laps];
    if (!answers.empty()) return answers;
    const ReadingStream stream(query, 1, laps);
    Aggregate exact(query.statistics, query.windows);
    for (std::uint64_t lap = 0; lap < laps; ++lap, context.check()) {
      for (const Reading& tuple : query.readings.tuples) {
        const Reading reading = stream.in_lap(tuple, lap);
        exact.advance(reading.time, answers);
        exact.add(reading);
      }
    }
    exact.finish(answers);
    sort_answers(answers);
    return answers;
  }

 private:
  std::map<std::uint64_t, std::vector<Answer>> by_laps_;
};

// Calls add_runs(bench, runs) for each number of partitions. A call makes `count` runs per load and
// controller.
template <class AddRuns>
OverloadResult run_all(const OverloadSpec& spec, const BenchSpec& bench_spec, std::size_t count,
                       Context& context, AddRuns add_runs) {
  const Topology topology = Topology::of_this_process(bench_spec.cpus);
  const bool is_wall = spec.clock == ClockKind::Wall;
  if (is_wall) warn_if_crowded(bench_spec.layout, topology, context);
  const std::vector<Layout> layouts = bench_spec.layouts();
  const std::size_t per_layout = count * spec.loads.size() * spec.controllers.size();
  context.begin("offering load", per_layout * layouts.size());

  BenchSpec current = bench_spec;
  OverloadBench bench{spec, current, topology, context, topology.pins()};
  std::vector<OverloadRun> runs;
  const bool is_whole = context.run_until_cancelled([&] {
    for (const Layout& layout : layouts) {
      current.layout = layout;
      add_runs(bench, runs);
    }
  });
  for (std::size_t at = 0; at < runs.size(); ++at) {
    OverloadRun& run = runs[at];
    run.layout = layouts[at / per_layout];
    const RateOnLayout baseline{layouts.front(), runs[at % per_layout].measures.capacity};
    // Simulated workers ran on no cores.
    run.scaling = is_wall ? scaling_of({run.layout, run.measures.capacity}, baseline, topology)
                          : Scaling{baseline.layout.workers};
  }
  BenchSetting setting =
      is_wall ? setting_of(bench_spec, topology, bench.was_pinned, context) : BenchSetting{bench_spec};
  setting.is_partial = !is_whole;
  return {spec, std::move(setting), std::move(runs)};
}

// By partitions and load, then by latency.
using KnownOptima = std::map<std::pair<std::size_t, const OfferedLoad*>, std::map<std::uint64_t, Range>>;

void add_join_runs(const JoinJob& job, const RunSetup& setup, OverloadBench& bench, KnownOptima& known,
                   std::vector<OverloadRun>& runs) {
  const double capacity = OverloadRig(bench, JoinTrial{job, setup, &droppers().front()}).capacity();
  for (const OfferedLoad& load : bench.spec.loads) {
    const std::size_t first = runs.size();
    std::vector<std::int64_t> due;
    for (const ControllerChoice& controller : bench.spec.controllers) {
      for (const DropperEntry* dropper : bench.spec.droppers) {
        auto [measures, results, arrivals] =
            OverloadRig(bench, JoinTrial{job, setup, dropper}).play(load, controller, capacity);
        Scores scores;
        const std::uint64_t made = std::reduce(results.begin(), results.end());
        scores.set("results", made);
        scores.set("recall", share(made, job.exact.results * measures.laps));
        if (!job.trace.arrivals.empty() && job.rules.match == Match::All)
          scores.set("recall_of_all", share(made, job.exact.results_of_all * measures.laps));
        runs.push_back({setup.policy->label, load, controller.label, std::move(measures), scores,
                        std::string(dropper->info.name), setup.memory});
        runs.back().results = made;
        if (bench.spec.bound) due = std::move(arrivals);
        bench.context.advance();
      }
    }
    if (!bench.spec.bound) continue;
    add_slow_cpu_bounds(
        std::span(runs).subspan(first), {job, setup.partitions, loop_of(job, runs.back().measures.laps)}, due,
        bench.bench.cost_ns, *bench.spec.bound, known[{setup.partitions, &load}], bench.context);
  }
}

void add_aggregate_runs(const AggregateTrial& trial, LoopedAnswers& exact, OverloadBench& bench,
                        std::vector<OverloadRun>& runs) {
  const OverloadRig rig(bench, trial);
  const double capacity = rig.capacity();
  for (const OfferedLoad& load : bench.spec.loads) {
    for (const ControllerChoice& controller : bench.spec.controllers) {
      auto [measures, partitions, arrivals] = rig.play(load, controller, capacity);
      std::vector<Answer> answers;
      for (const std::vector<Answer>& part : partitions)
        answers.insert(answers.end(), part.begin(), part.end());
      const Query& query = trial.query();
      const std::vector<AnswerScore> scores =
          compare_answers(exact.of(query, measures.laps, bench.context), answers, query.statistics.size());
      runs.push_back({trial.policy.label, load, controller.label, std::move(measures), scores[0].scores});
      runs.back().statistics = by_statistic(query, scores);
      bench.context.advance();
    }
  }
}

}  // namespace

OverloadResult overload_join(const JoinJob& job, const OverloadSpec& spec, const BenchSpec& bench,
                             Context& context) {
  require_events(job);
  KnownOptima known;
  const std::size_t count = job.memories.size() * job.policies.size() * spec.droppers.size();
  return run_all(spec, bench, count, context, [&](OverloadBench& shared, std::vector<OverloadRun>& runs) {
    for (const std::size_t memory : job.memories) {
      for (const PolicyChoice& policy : job.policies)
        add_join_runs(job, {&policy, memory, shared.bench.layout.workers, bench.seed}, shared, known, runs);
    }
  });
}

OverloadResult overload_aggregate(const AggregateJob& job, const OverloadSpec& spec, const BenchSpec& bench,
                                  Context& context) {
  LoopedAnswers exact;
  return run_all(spec, bench, job.policies.size(), context,
                 [&](OverloadBench& shared, std::vector<OverloadRun>& runs) {
                   for (const SamplerChoice& policy : job.policies)
                     add_aggregate_runs({job, policy, shared.bench}, exact, shared, runs);
                 });
}

}  // namespace spillway
