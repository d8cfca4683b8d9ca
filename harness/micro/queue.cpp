// The pipeline's channel between two pinned threads, with no join behind it.
#include <cstddef>
#include <cstdint>
#include <memory>

#include <benchmark/benchmark.h>

#include <spillway/core/join/batch_join.hpp>
#include <spillway/harness/pipeline/channel.hpp>
#include <spillway/harness/pipeline/crew.hpp>

namespace spillway {
namespace {

using JoinChannel = Channel<JoinEvent>;

// An empty batch tells the receiver to stop.
void send(const Crew& crew, JoinChannel& channel, std::size_t events) {
  crew.wait_until([&] { return channel.has_spare(); });
  Batch<JoinEvent>* batch = channel.take_spare();
  for (std::size_t at = 0; at < events; ++at) batch->events[at] = {0, at, nullptr, 0, Side::Left};
  batch->size = events;
  channel.send(batch);
}

// Reads every event, since moving their cache lines is most of the cost.
std::size_t receive(const Crew& crew, JoinChannel& channel) {
  Batch<JoinEvent>* batch = nullptr;
  crew.wait_until([&] {
    batch = channel.receive();
    return batch != nullptr;
  });
  const std::size_t events = batch->size;
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < events; ++at) sum += batch->events[at].hash;
  benchmark::DoNotOptimize(sum);
  channel.give_back(batch);
  return events;
}

// Neither end runs on the main thread, which later benchmarks need unpinned.
template <class Near, class Far>
void on_two_cores(Near near, Far far) {
  const Topology topology = Topology::of_this_process();
  Crew crew(topology, 2);
  crew.run([&](std::size_t thread) {
    crew.meet();
    thread == 0 ? near(crew) : far(crew);
  });
}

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
