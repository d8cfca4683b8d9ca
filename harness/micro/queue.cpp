// The pipeline's channel between two pinned threads, with no join behind it.
#include <cstddef>
#include <memory>

#include <benchmark/benchmark.h>

#include <spillway/harness/micro/channel_ends.hpp>

namespace spillway {
namespace {

void queue_throughput(benchmark::State& state) {
  const auto channel = std::make_unique<JoinChannel>();
  const auto batch_size = static_cast<std::size_t>(state.range(0));
  on_two_cores(
      [&](const Crew& crew) {
        for ([[maybe_unused]] auto iteration : state) send(crew, *channel, batch_size);
        send(crew, *channel, 0);
      },
      [&](const Crew& crew) {
        while (receive(crew, *channel) > 0) {
        }
      });
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

// One event goes there and back, which counts as two iterations.
void queue_one_way_latency(benchmark::State& state) {
  const auto there = std::make_unique<JoinChannel>();
  const auto back = std::make_unique<JoinChannel>();
  on_two_cores(
      [&](const Crew& crew) {
        while (state.KeepRunningBatch(2)) {
          send(crew, *there, 1);
          receive(crew, *back);
        }
        send(crew, *there, 0);
      },
      [&](const Crew& crew) {
        while (receive(crew, *there) > 0) send(crew, *back, 1);
      });
}

BENCHMARK(queue_throughput)->ArgName("batch")->Arg(1)->Arg(32)->Arg(kBatchEvents)->UseRealTime();
BENCHMARK(queue_one_way_latency)->UseRealTime();

}  // namespace
}  // namespace spillway
