// What the pipeline adds to latency, and what measuring it costs. Each figure is a ratio within one run, on
// `fifo`: the faster the operator, the more the pipeline's own costs show.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include <benchmark/benchmark.h>

#include <spillway/harness/experiment/bench/bench.hpp>
#include <spillway/harness/micro/channel_ends.hpp>
#include <spillway/harness/micro/generated_trace.hpp>

namespace spillway {
namespace {

Timing time_at(const JoinJob& job, std::optional<double> rate) {
  Context context;
  return bench_join(job, {.method = {.repetitions = 3, .rate = rate}}, context).runs.at(0).performance.timing;
}

// Half of the median round trip, so that it compares with a median.
double one_way_ns() {
  constexpr std::size_t kTripsPerReading = 16;  // which hides the clock's own cost
  const auto there = std::make_unique<JoinChannel>();
  const auto back = std::make_unique<JoinChannel>();
  std::vector<std::int64_t> readings(2001);
  on_two_cores(
      [&](const PinnedThreads& threads) {
        for (std::int64_t& reading : readings) {
          const std::int64_t began = now_ns();
          for (std::size_t trip = 0; trip < kTripsPerReading; ++trip) {
            send(threads, *there, 1);
            receive(threads, *back);
          }
          reading = now_ns() - began;
        }
        send(threads, *there, 0);
      },
      [&](const PinnedThreads& threads) {
        while (receive(threads, *there) > 0) send(threads, *back, 1);
      });
  std::ranges::sort(readings);
  return static_cast<double>(readings[readings.size() / 2]) / (2 * kTripsPerReading);
}

void at_a_tenth_of_peak(benchmark::State& state) {
  const JoinJob job = prepared_join("1M", "fifo");
  while (state.KeepRunning()) {
    const double peak = time_at(job, {}).throughput.median;
    const auto p50 = static_cast<double>(time_at(job, peak / 10).latency.p50);
    const double queue = one_way_ns();
    state.counters = {{"p50_ns", p50}, {"queue_ns", queue}, {"times_queue", p50 / queue}};
  }
}

// The whole pipeline, offered a little more than it can take, with every latency recorded and with none.
void recording_at_peak(benchmark::State& state) {
  const JoinJob job = prepared_join("1M", "fifo");
  while (state.KeepRunning()) {
    const Timing timing = time_at(job, 1.25 * time_at(job, {}).throughput.median);
    const Throughput& peak = timing.throughput;
    const Latency& latency = timing.latency;
    state.counters = {{"peak", peak.median},
                      {"recording", latency.achieved_rate},
                      {"percent_lost", 100 * (1 - latency.achieved_rate / peak.median)}};
  }
}

// The recording alone, of full batches at the peak rate, behind a queue of range(0) batches.
void recording_alone(benchmark::State& state) {
  constexpr std::size_t kBatches = 4096;
  const double peak = time_at(prepared_join("1M", "fifo"), {}).throughput.median;
  const auto backlog = static_cast<std::uint64_t>(state.range(0)) * kBatchEvents;
  const Schedule schedule({.events = UINT32_MAX, .rate = peak}, 0, 0);
  std::vector<std::uint64_t> positions(kBatchEvents);
  std::iota(positions.begin(), positions.end(), 0);
  const auto done_ns = [&](std::size_t batch) {
    return schedule.due_ns(backlog + kBatchEvents + batch % kBatchEvents);
  };
  while (state.KeepRunning()) {
    Histogram histogram;
    const std::int64_t began = now_ns();
    for (std::size_t batch = 0; batch < kBatches; ++batch)
      record_latencies(positions, schedule, done_ns(batch), histogram);
    const double ns_per_event = static_cast<double>(now_ns() - began) / (kBatches * kBatchEvents);

    std::vector<double> exact;
    for (std::size_t batch = 0; batch < kBatches; ++batch) {
      for (const std::uint64_t position : positions)
        exact.push_back(static_cast<double>(done_ns(batch) - schedule.due_ns(position)));
    }
    std::ranges::sort(exact);
    double worst = 0;
    for (const double share : {0.5, 0.9, 0.99, 0.999}) {
      const double truth =
          exact[static_cast<std::size_t>(std::ceil(share * static_cast<double>(exact.size()))) - 1];
      worst = std::max(worst, std::abs(static_cast<double>(histogram.quantile(share)) / truth - 1));
    }
    state.counters = {{"ns_per_event", ns_per_event},
                      {"percent_of_peak", 100 * ns_per_event * peak / kNanosecondsPerSecond},
                      {"percentile_error_percent", 100 * worst}};
  }
}

BENCHMARK(at_a_tenth_of_peak)->Name("latency/tenth_of_peak")->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(recording_at_peak)->Name("latency/recording_at_peak")->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(recording_alone)
    ->Name("latency/recording_alone")
    ->ArgName("backlog")
    ->Arg(0)
    ->Arg(kBatchesPerChannel)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace spillway
