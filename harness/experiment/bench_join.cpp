#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

#include <spillway/harness/experiment/bench_join.hpp>
#include <spillway/harness/pipeline/pipeline.hpp>
#include <spillway/harness/pipeline/time_loop.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

// Laps lie a window apart, so none meets the one before and each does the work of the trace itself.
TimeLoop loop_of(const JoinJob& job, std::uint64_t laps) {
  return {job.trace.events.front().time, job.trace.events.back().time, job.interval.window(), laps};
}

struct JoinStream {
  using Event = JoinEvent;

  const JoinJob& job;
  std::size_t partitions;
  TimeLoop loop;

  [[nodiscard]] std::size_t lap_size() const { return job.trace.events.size(); }
  [[nodiscard]] Event event(std::size_t index) const { return job.event(index); }
  [[nodiscard]] std::size_t worker_of(const Event& event) const {
    return partition_of(event.hash, partitions);
  }
  [[nodiscard]] Event in_lap(Event event, std::uint64_t lap) const {
    event.time = loop.in_lap(event.time, lap);
    return event;
  }
};

class JoinWorker {
 public:
  JoinWorker(std::unique_ptr<BatchJoin> join, Time counted_from)
      : join_(std::move(join)), counted_from_(counted_from) {}

  void process(std::span<const JoinEvent> events) {
    if (events.front().time < counted_from_) {
      const auto counted = std::ranges::lower_bound(events, counted_from_, {}, &JoinEvent::time);
      join_->push({events.begin(), counted}, nullptr);
      uncounted_ = join_->counts().results;
      events = {counted, events.end()};
    }
    join_->push(events, nullptr);
  }

  PassTotals finish() {
    join_->end_tick(nullptr);
    const JoinCounts& counts = join_->counts();
    return {counts.results - uncounted_, counts.peak_memory, counts.mean_memory(), join_->statistics_bytes()};
  }

 private:
  std::unique_ptr<BatchJoin> join_;
  Time counted_from_;
  std::uint64_t uncounted_ = 0;
};

// One policy and memory size on the pipeline.
struct JoinRig {
  const JoinJob& job;
  const Topology& topology;
  Layout layout;
  RunSetup setup;

  [[nodiscard]] PipelineRun<PassTotals> play(std::span<const Phase> phases) const {
    const JoinStream stream{job, layout.workers, loop_of(job, laps_in(phases, job.trace.events.size()))};
    return run_pipeline(topology, layout, stream, phases, [&](std::size_t partition) {
      return JoinWorker(job.make_join(setup, partition), job.counted_from);
    });
  }

  [[nodiscard]] Subject subject() const {
    const std::size_t lap_size = job.trace.events.size();
    return {
        lap_size, loop_of(job, kMostBenchEvents / lap_size).laps(),
        [rig = *this](std::span<const Phase> phases) { return std::move(rig.play(phases).phases.back()); }};
  }
};

PassTotals sum_of(std::span<const PassTotals> partitions) {
  PassTotals sum;
  for (const PassTotals& partition : partitions) {
    sum.results += partition.results;
    sum.peak_memory += partition.peak_memory;
    sum.mean_memory += partition.mean_memory;
    sum.statistics_bytes += partition.statistics_bytes;
  }
  return sum;
}

void require_runnable(const JoinJob& job, const Layout& layout) {
  if (job.trace.events.empty()) {
    refuse("the trace has no events, so there is nothing to time. Check the input, --key and --sides");
  }
  require_room_to_feed(layout, feed_bytes<JoinStream>(layout, job.trace.events.size()));
}

}  // namespace

JoinBench bench_join(const JoinJob& job, const BenchSpec& spec, Console& console) {
  require_runnable(job, spec.layout);
  const Topology topology = Topology::of_this_process();
  warn_if_crowded(spec.layout, topology, console);

  JoinBench bench{job.summary(), {spec}};
  std::vector<Subject> subjects;
  bool was_pinned = true;
  console.begin("counting results", job.memories.size() * job.policies.size());
  for (const std::size_t memory : job.memories) {
    for (const PolicyChoice& policy : job.policies) {
      const JoinRig rig{job, topology, spec.layout, {&policy, memory, spec.layout.workers, spec.seed}};
      const PipelineRun<PassTotals> pass = rig.play(std::array{Phase{job.trace.events.size()}});
      was_pinned = was_pinned && pass.was_pinned;
      bench.runs.push_back({policy.label, policy.entry->info.sees_future, memory, sum_of(pass.results)});
      subjects.push_back(rig.subject());
      console.advance();
    }
  }

  bench.setting = setting_of(spec, topology, was_pinned, console);
  const std::vector<Timing> timings = time_with_warnings(subjects, spec.method, console);
  for (std::size_t at = 0; at < timings.size(); ++at) bench.runs[at].timing = timings[at];
  return bench;
}

}  // namespace spillway
