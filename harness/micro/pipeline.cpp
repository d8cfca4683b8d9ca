// What the pipeline costs, and what a second worker gains: `prob` on the operator benchmarks' workload,
// bare and in each layout. The times are the operator's own and bench's median, without any set-up.
#include <benchmark/benchmark.h>

#include <spillway/harness/experiment/bench_join.hpp>
#include <spillway/harness/experiment/join_spec.hpp>
#include <spillway/harness/experiment/run_join.hpp>

namespace spillway {
namespace {

// `seconds_per_event` measures one pass.
template <class Measure>
void measure(benchmark::State& state, Measure seconds_per_event) {
  JoinSpec spec;
  spec.workload = parse_named_options("zipf:events=4M:domain=10k:skew=1");
  spec.window = {parse_duration("-9999", ""), parse_duration("9999", "")};
  spec.memories = {{2000}};
  spec.policies = {"prob"};
  Console console;
  const JoinJob job = prepare_join(spec, console);
  const auto events = static_cast<std::int64_t>(job.trace.events.size());
  while (state.KeepRunning())
    state.SetIterationTime(seconds_per_event(job, console) * static_cast<double>(events));
  state.SetItemsProcessed(state.iterations() * events);
}

void bare(benchmark::State& state) {
  measure(state, [](const JoinJob& job, Console& /*console*/) {
    return run_join(job, {&job.policies.front(), job.memories.front()}).ns_per_event / 1e9;
  });
}

void pinned(benchmark::State& state, Feed feed, std::size_t workers) {
  measure(state, [&](const JoinJob& job, Console& console) {
    const BenchSpec spec{.layout = {.workers = workers, .feed = feed}, .method = {.repetitions = 3}};
    return 1 / bench_join(job, spec, console).runs.at(0).performance.timing.throughput.median;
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
