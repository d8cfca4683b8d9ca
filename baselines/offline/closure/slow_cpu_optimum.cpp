#include <numeric>

#include <spillway/baselines/multi/plain.hpp>
#include <spillway/baselines/offline/closure/slow_cpu_optimum.hpp>

namespace spillway::offline {

SlowCpuProblem::SlowCpuProblem(const StreamsJoin& join, const StopRule& stop,
                               std::optional<std::uint64_t> most_listed)
    : join_(join), gains_(result_choices(join, Needs::Processing, stop, most_listed)) {}

// The worker is simulated, and the real operator is given what it processes.
std::uint64_t SlowCpuProblem::replay(const std::vector<bool>& is_made, const Worker& worker,
                                     const StopRule& stop) const {
  std::vector<TraceEvent> processed;
  std::int64_t done = INT64_MIN;
  for (std::size_t choice = 0; choice < is_made.size(); ++choice) {
    if (!is_made[choice]) continue;
    const std::uint32_t event = gains_.choices.all[choice].event;
    done = std::max(done, worker.due[event]) + worker.cost;
    if (done - worker.due[event] > worker.longest_latency)
      throw std::logic_error("a schedule exceeds its latency");
    append(processed, join_.events[event]);
  }
  MultiJoin join({join_.links}, std::make_unique<MultiFifo>());
  MultiListener nobody;
  return run_streams({processed, join_.links, join_.counted_from}, join, nobody, stop.check);
}

ClosureBracket SlowCpuProblem::solve(const Worker& worker, const StopRule& stop) const {
  const auto sum = [](const std::vector<std::uint64_t>& results) {
    return std::reduce(results.begin(), results.end());
  };
  return bracket_closure(gains_.choices, *scarce_time(gains_.choices, worker),
                         [&](const std::vector<bool>& is_made) { return replay(is_made, worker, stop); },
                         stop, {.upper = sum(gains_.results), .unpriced = sum(gains_.unpriced)});
}

}  // namespace spillway::offline
