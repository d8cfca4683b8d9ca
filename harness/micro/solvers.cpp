// The three networks on one problem in the model of Das, Gehrke and Riedewald: 2,000 steps, 50 keys, and
// a window and a memory of 400. Each time runs from the events to the optimum, on one thread.
#include <cstdint>
#include <vector>

#include <benchmark/benchmark.h>
#include <oneapi/tbb/global_control.h>

#include <spillway/baselines/offline/optimum.hpp>
#include <spillway/baselines/offline/step_network.hpp>
#include <spillway/harness/micro/generated_trace.hpp>

namespace spillway::offline {
namespace {

constexpr JoinConfig kConfig{
    .interval = {-399, 399}, .memory = 400, .step = StepRule::Tick, .split = Split::Even};

template <class Solve>
void measure(benchmark::State& state, Solve optimum_of) {
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  const std::vector<TraceEvent> events = generated_trace("zipf:events=4000:domain=50:skew=1");
  std::uint64_t optimum = 0;
  while (state.KeepRunning()) optimum = optimum_of(events);
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(events.size()));
  state.counters["results"] = static_cast<double>(optimum);
}

void chain_network(benchmark::State& state, Chains chains, FlowAlgorithm algorithm) {
  measure(state, [&](std::span<const TraceEvent> events) {
    const Optimum optimum =
        solve(make_problem(events, kConfig.interval, kConfig.step), Limits::of(kConfig.memory, kConfig.split),
              {.method = Method::Flow, .chains = chains, .algorithm = algorithm, .most_arcs = UINT64_MAX});
    return static_cast<std::uint64_t>(optimum.upper);
  });
}

void step_network(benchmark::State& state) {
  measure(state, [](std::span<const TraceEvent> events) {
    return optimum_by_step_network(events, kConfig, FlowAlgorithm::NetworkSimplex);
  });
}

BENCHMARK_CAPTURE(chain_network, , Chains::PerKey, FlowAlgorithm::NetworkSimplex)
    ->Name("solver/per_key/simplex")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(chain_network, , Chains::PerKey, FlowAlgorithm::CostScaling)
    ->Name("solver/per_key/cost_scaling")
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(chain_network, , Chains::PerTuple, FlowAlgorithm::NetworkSimplex)
    ->Name("solver/per_tuple/simplex")
    ->Unit(benchmark::kMillisecond);
BENCHMARK(step_network)->Name("solver/step/simplex")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace spillway::offline
