#include <array>
#include <memory>
#include <utility>

#include <spillway/core/support/random.hpp>
#include <spillway/harness/experiment/bench_aggregate.hpp>
#include <spillway/harness/experiment/reading_stream.hpp>
#include <spillway/harness/pipeline/pipeline.hpp>

namespace spillway {
namespace {

struct Pass {
  std::vector<Answer> answers;
  std::uint64_t kept = 0;
};

class AggregateWorker {
 public:
  AggregateWorker(std::unique_ptr<BatchAggregate> aggregate, bool keeps_answers)
      : aggregate_(std::move(aggregate)), keeps_answers_(keeps_answers) {}

  void process(std::span<const Reading> readings) {
    aggregate_->push(readings, log_);
    if (!keeps_answers_) log_.answers.clear();
  }

  Pass finish() {
    aggregate_->finish(log_);
    return {std::move(log_.answers), aggregate_->counts().kept};
  }

 private:
  std::unique_ptr<BatchAggregate> aggregate_;
  bool keeps_answers_;
  AggregateLog log_;
};

// One sampler and load on the pipeline.
struct AggregateRig {
  const AggregateJob& job;
  const Topology& topology;
  const BenchSpec& spec;
  const SamplerChoice& policy;
  double load;

  [[nodiscard]] const Query& query() const { return job.queries.front(); }
  [[nodiscard]] std::size_t lap_size() const { return query().readings.tuples.size(); }

  [[nodiscard]] PipelineRun<Pass> play(std::span<const Phase> phases, bool keeps_answers) const {
    const ReadingStream stream(query(), spec.layout.workers, laps_in(phases, lap_size()));
    return run_pipeline(topology, spec.layout, stream, phases, [&](std::size_t partition) {
      return AggregateWorker(job.make_aggregate(query(), policy, 1 / load, derive_seed(spec.seed, partition)),
                             keeps_answers);
    });
  }

  [[nodiscard]] Subject subject() const {
    return {lap_size(), ReadingStream(query(), 1, kMostBenchEvents / lap_size()).laps(),
            [rig = *this](std::span<const Phase> phases) {
              return std::move(rig.play(phases, false).phases.back());
            }};
  }
};

AnswerScore score_of(const Query& query, std::span<const Pass> partitions) {
  AggregateLog log;
  std::uint64_t kept = 0;
  for (const Pass& pass : partitions) {
    log.answers.insert(log.answers.end(), pass.answers.begin(), pass.answers.end());
    kept += pass.kept;
  }
  return score_answers(query, log, kept);
}

}  // namespace

AggregateBench bench_aggregate(const AggregateJob& job, const BenchSpec& spec, Console& console) {
  const Query& query = job.queries.front();
  require_room_to_feed(spec.layout, feed_bytes<ReadingStream>(spec.layout, query.readings.tuples.size()));
  const Topology topology = Topology::of_this_process();
  warn_if_crowded(spec.layout, topology, console);
  if (spec.layout.workers > (query.group_names != nullptr ? query.group_names->size() : 1)) {
    console.warn("there are more partitions than groups, so some workers have nothing to do");
  }

  std::vector<AggregateBenchRun> runs;
  std::vector<Subject> subjects;
  bool was_pinned = true;
  console.begin("scoring the answers", job.spec.loads.size() * job.policies.size());
  for (const double load : job.spec.loads) {
    for (const SamplerChoice& policy : job.policies) {
      const AggregateRig rig{job, topology, spec, policy, load};
      const PipelineRun<Pass> pass = rig.play(std::array{Phase{rig.lap_size()}}, true);
      was_pinned = was_pinned && pass.was_pinned;
      runs.push_back({policy.label, load, score_of(query, pass.results)});
      subjects.push_back(rig.subject());
      console.advance();
    }
  }

  AggregateBench bench{setting_of(spec, topology, was_pinned, console), std::move(runs)};
  const std::vector<Timing> timings = time_with_warnings(subjects, spec.method, console);
  for (std::size_t at = 0; at < timings.size(); ++at) bench.runs[at].timing = timings[at];
  return bench;
}

}  // namespace spillway
