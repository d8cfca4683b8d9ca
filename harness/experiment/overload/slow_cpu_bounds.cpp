#include <spillway/baselines/offline/closure/slow_cpu_optimum.hpp>
#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/overload/slow_cpu_bounds.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

struct CountedOptimum {
  std::uint64_t lower = 0;
  std::uint64_t upper = 0;
  std::size_t rounds = 0;
};

// Workers share nothing, so each has its own optimum.
void add_worker(std::size_t worker, const JoinStream& stream, std::span<const std::int64_t> arrivals,
                std::int64_t cost_ns, const offline::StopRule& stop, std::span<const std::uint64_t> latencies,
                std::span<CountedOptimum> optima) {
  std::vector<TraceEvent> events;
  std::vector<std::int64_t> due;
  for (std::size_t position = 0; position < arrivals.size(); ++position) {
    const JoinEvent event =
        stream.in_lap(stream.event(position % stream.lap_size()), position / stream.lap_size());
    if (stream.worker_of(event) != worker) continue;
    append(events, {event.time, event.key, event.side});
    append(due, arrivals[position]);
  }
  const JoinJob& job = stream.job;
  const Interval interval{std::max(job.interval.lower, -kLatest), job.interval.upper};
  const offline::SlowCpuProblem problem(
      {events, job.links ? *job.links : StreamLinks::between({interval}), job.counted_from}, stop);
  for_each_in_parallel(latencies.size(), [&](std::size_t at) {
    const offline::ClosureBracket found =
        problem.solve({due, cost_ns, static_cast<std::int64_t>(latencies[at])}, stop);
    CountedOptimum& sum = optima[at];
    sum = {sum.lower + found.lower, sum.upper + found.upper, std::max(sum.rounds, found.rounds)};
  });
}

}  // namespace

[[gnu::cold]] void add_slow_cpu_bounds(std::span<OverloadRun> runs, const JoinStream& stream,
                                       std::span<const std::int64_t> arrivals, std::int64_t cost_ns,
                                       offline::StopRule stop, std::map<std::uint64_t, Range>& known,
                                       Context& context) {
  constexpr std::size_t kBytesPerEvent = 600;
  if (arrivals.size() > std::min(offline::kMaxEvents, available_memory() / kBytesPerEvent)) {
    return context.note(message(
        "the optimum was left out of some runs, since their {} do not fit in memory; shorten `run-time`",
        count_of(arrivals.size(), "event")));
  }
  stop.check = [&context] { context.check(); };
  std::vector<std::uint64_t> latencies;
  for (const OverloadRun& run : runs) {
    const std::uint64_t latency = run.measures.latency.max;
    if (!known.contains(latency) && std::ranges::find(latencies, latency) == latencies.end())
      latencies.push_back(latency);
  }
  std::vector<CountedOptimum> optima(latencies.size());
  for (std::size_t worker = 0; worker < stream.partitions && !latencies.empty(); ++worker)
    add_worker(worker, stream, arrivals, cost_ns, stop, latencies, optima);
  for (std::size_t at = 0; at < latencies.size(); ++at)
    known[latencies[at]] = {offline::at_most(optima[at].lower), offline::at_least(optima[at].upper),
                            optima[at].rounds};
  for (OverloadRun& run : runs) {
    Range optimum = known[run.measures.latency.max];

    // The run is a schedule too.
    optimum.lower = std::max(optimum.lower, offline::at_most(run.results));
    run.optimum = optimum;
    run.scores.set("of_optimum", share(run.results, optimum.upper));
  }
}

}  // namespace spillway
