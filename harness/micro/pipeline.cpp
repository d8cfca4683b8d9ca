// What the pipeline costs, and what a second worker gains: `prob` on the operator benchmarks' workload,
// bare and in each layout. The times are the operator's own and bench's median, without any set-up.
#include <benchmark/benchmark.h>

#include <spillway/harness/experiment/bench/bench.hpp>
#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/micro/generated_trace.hpp>

namespace spillway {
namespace {

// `seconds_per_event` measures one pass.
template <class Measure>
void measure(benchmark::State& state, Measure seconds_per_event) {
  Context context;
  const JoinJob job = prepared_join("4M", "prob");
  const auto events = static_cast<std::int64_t>(job.trace.events.size());
  while (state.KeepRunning())
    state.SetIterationTime(seconds_per_event(job, context) * static_cast<double>(events));
  state.SetItemsProcessed(state.iterations() * events);
}

void bare(benchmark::State& state) {
  measure(state, [](const JoinJob& job, Context& context) {
    return run_join(job, {&job.policies.front(), job.memories.front()}, context).ns_per_event / 1e9;
  });
}

void pinned(benchmark::State& state, Feed feed, std::size_t workers) {
  measure(state, [&](const JoinJob& job, Context& context) {
    const BenchSpec spec{.layout = {.workers = workers, .feed = feed},
                         .method = {.repetitions = 3, .seconds = 0.01}};
    return 1 / bench_join(job, spec, context).runs.at(0).performance.timing.throughput.median;
  });
}

void once(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

BENCHMARK(bare)->Name("pipeline/bare")->Apply(once);
BENCHMARK_CAPTURE(pinned, , Feed::Queue, 1)->Name("pipeline/queue")->Apply(once);
BENCHMARK_CAPTURE(pinned, , Feed::Direct, 1)->Name("pipeline/direct_1")->Apply(once);
BENCHMARK_CAPTURE(pinned, , Feed::Direct, 2)->Name("pipeline/direct_2")->Apply(once);

}  // namespace
}  // namespace spillway
