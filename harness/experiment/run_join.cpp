#include <algorithm>
#include <vector>

#include <spillway/harness/experiment/run_join.hpp>
#include <spillway/harness/policies/join_policies.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

class Runner {
 public:
  Runner(const JoinJob& job, const RunSetup& run) : job_(job), partitions_(run.partitions) {
    for (std::size_t at = 0; at < partitions_.size(); ++at) partitions_[at].join = job.make_join(run, at);
  }

  // Returns all results so far.
  std::uint64_t feed(std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
      const JoinEvent event = job_.event(index);
      Partition& partition = partitions_[partition_of(event.hash, partitions_.size())];
      partition.batch.push_back(event);
      if (partition.batch.size() == kBatchEvents) flush(partition);
    }
    std::uint64_t results = 0;
    for (Partition& partition : partitions_) {
      flush(partition);
      results += partition.join->counts().results;
    }
    return results;
  }

  RunOutcome finish(std::uint64_t results) {
    RunOutcome outcome{.results = results};
    for (Partition& partition : partitions_) {
      partition.join->end_tick(nullptr);
      outcome.peak_memory += partition.join->counts().peak_memory;
      outcome.mean_memory += partition.join->counts().mean_memory();
      outcome.statistics_bytes += partition.join->statistics_bytes();
    }
    outcome.ns_per_event = static_cast<double>(cpu_ns_) /
                           static_cast<double>(std::max<std::size_t>(job_.trace.events.size(), 1));
    return outcome;
  }

 private:
  // Enough to dwarf the two system calls that time a batch.
  static constexpr std::size_t kBatchEvents = 2048;

  struct Partition {
    std::unique_ptr<BatchJoin> join;
    std::vector<JoinEvent> batch;
  };

  void flush(Partition& partition) {
    if (partition.batch.empty()) return;
    const std::int64_t start = thread_cpu_ns();
    partition.join->push(partition.batch, nullptr);
    cpu_ns_ += thread_cpu_ns() - start;
    partition.batch.clear();
  }

  const JoinJob& job_;
  std::vector<Partition> partitions_;
  std::int64_t cpu_ns_ = 0;
};

}  // namespace

RunOutcome run_join(const JoinJob& job, const RunSetup& run) {
  const auto& events = job.trace.events;
  const auto warm_up = static_cast<std::size_t>(
      std::ranges::lower_bound(events, job.counted_from, {}, &TraceEvent::time) - events.begin());
  Runner runner(job, run);
  const std::uint64_t uncounted = runner.feed(0, warm_up);
  return runner.finish(runner.feed(warm_up, events.size()) - uncounted);
}

ExactJoin run_exact_join(const JoinJob& job) {
  const PolicyChoice exact{"exact", &exact_join()};
  const RunOutcome outcome = run_join(job, {.policy = &exact});
  return {outcome.results, outcome.peak_memory, outcome.mean_memory};
}

}  // namespace spillway
