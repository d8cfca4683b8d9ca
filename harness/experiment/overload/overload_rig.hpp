// Plays a trace through controlled workers, on either clock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <spillway/harness/experiment/bench/bench_stage.hpp>
#include <spillway/harness/experiment/overload/overload_measures.hpp>
#include <spillway/harness/experiment/overload/overload_stage.hpp>
#include <spillway/harness/pipeline/pipeline.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {

// An operation has take(events, share, kept), as Stage::Take says, and finish(), which gives its result.
template <class Event, class Operation>
class ControlledWorker {
 public:
  using Outcome = decltype(std::declval<Operation&>().finish());

  ControlledWorker(Operation operation, Stage stage)
      : operation_(std::move(operation)), stage_(std::move(stage)) {}

  void process(std::span<const Event> events, std::span<const std::uint64_t> positions,
               const Schedule& schedule) {
    stage_.clock().start_at(schedule.start_ns());
    due_.assign(events.size(), 0);
    for (std::size_t at = 0; at < events.size() && schedule.is_paced(); ++at)
      due_[at] = schedule.due_ns(positions[at]) - schedule.start_ns();
    stage_.serve(due_, [this, &events](std::size_t first, std::size_t count, double share,
                                       std::vector<std::uint32_t>& kept) {
      operation_.take(events.subspan(first, count), share, kept);
    });
  }

  std::pair<Outcome, StageLog> finish() { return {operation_.finish(), std::move(stage_.log())}; }

 private:
  Operation operation_;
  Stage stage_;
  std::vector<std::int64_t> due_;
};

// The pipeline without threads: workers share nothing, so each can keep its own simulated time.
template <EventStream Stream, class MakeWorker>
auto simulate_pipeline(std::size_t partitions, const Stream& stream, const Phase& phase,
                       const Context& context, MakeWorker make_worker) {
  using Worker = std::invoke_result_t<MakeWorker, std::size_t>;
  const Schedule schedule(phase, 0, 0);
  std::vector<Worker> workers;
  workers.reserve(partitions);
  while (workers.size() < partitions) workers.push_back(make_worker(workers.size()));
  std::vector<Batch<typename Stream::Event>> batches(partitions);
  const auto deliver = [&](std::size_t worker) {
    auto& batch = batches[worker];
    const std::size_t size = std::exchange(batch.size, 0);
    workers[worker].process(std::span(batch.events).first(size), std::span(batch.positions).first(size),
                            schedule);
    context.check();
  };
  for (std::uint64_t position = 0; position < phase.events; ++position) {
    const auto event = stream.event(position % stream.lap_size());
    const std::size_t worker = stream.worker_of(event);
    auto& batch = batches[worker];
    batch.events[batch.size] = stream.in_lap(event, position / stream.lap_size());
    batch.positions[batch.size] = position;
    if (++batch.size == kBatchEvents) deliver(worker);
  }
  PipelineRun<decltype(workers[0].finish())> run;
  for (std::size_t worker = 0; worker < partitions; ++worker) {
    deliver(worker);
    run.results.push_back(workers[worker].finish());
  }
  return run;
}

// What every overload run of one command has in common.
struct OverloadBench {
  const OverloadSpec& spec;
  const BenchSpec& bench;
  const Topology& topology;
  Context& context;
  bool was_pinned = true;

  // The laps to play at this many events per second. Throws UserError if their records would not fit in
  // memory.
  [[nodiscard]] std::uint64_t laps_at(double rate, std::size_t lap_size, std::uint64_t most_laps) const;
  // With queues that hold a few targets' worth of arrivals, so that they do not hold up the source.
  [[nodiscard]] Layout layout_at(double rate) const;
  [[nodiscard]] Stage make_stage(const ControllerChoice& controller) const;
  void remark_on(const OverloadMeasures& measures) const;
};

// A trial has Stream, stream(laps), most_laps() and operation(partition). Its operation sheds as it is told.
template <class Trial>
class OverloadRig {
  using Stream = typename Trial::Stream;
  using Worker =
      ControlledWorker<typename Stream::Event, decltype(std::declval<const Trial&>().operation(0))>;

 public:
  OverloadRig(OverloadBench& bench, Trial trial) : bench_(bench), trial_(std::move(trial)) {}

  // The events per second that the workers take when nothing is shed.
  [[nodiscard]] double capacity() const {
    return bench_.spec.clock == ClockKind::Virtual ? simulated_capacity() : measured_capacity();
  }

  struct Played {
    OverloadMeasures measures;
    std::vector<typename Worker::Outcome> outcomes;
    std::vector<std::int64_t> arrivals{};
  };

  [[nodiscard]] Played play(const OfferedLoad& load, const ControllerChoice& controller,
                            double capacity) const {
    const double rate = capacity * load.mean();
    const std::size_t lap_size = trial_.stream(1).lap_size();
    const std::uint64_t laps = bench_.laps_at(rate, lap_size, trial_.most_laps());
    const Stream stream = trial_.stream(laps);
    std::vector<std::int64_t> arrivals =
        arrival_times({bench_.spec.arrivals, load, capacity, lap_size, laps, bench_.bench.seed,
                       [&](std::size_t index) { return stream.event(index).time; }});
    const Layout layout = bench_.layout_at(capacity * std::ranges::max(load.steps));
    auto run = run_phase(layout, stream, {arrivals.size(), {}, arrivals}, controller);

    Played played{{.capacity = capacity, .laps = laps, .partitions = layout.workers}, {}};
    std::vector<StageLog> logs;
    std::uint64_t most_offered = 0;
    for (auto& [outcome, log] : run.results) {
      played.outcomes.push_back(std::move(outcome));
      most_offered = std::max(most_offered, log.offered);
      logs.push_back(std::move(log));
    }
    measure_overload(arrivals, logs, bench_.spec.target_ns, played.measures);
    played.measures.latency.rate = rate;
    played.measures.skew =
        static_cast<double>(most_offered * layout.workers) / static_cast<double>(arrivals.size());
    if (!run.phases.empty()) played.measures.threads = std::move(run.phases.front().threads);
    played.measures.has_source = !run.phases.empty() && layout.feed == Feed::Queue;
    if (played.measures.has_source)
      played.measures.latency.late_at_source = run.phases.front().late_at_source;
    bench_.remark_on(played.measures);
    played.arrivals = std::move(arrivals);
    return played;
  }

 private:
  [[nodiscard]] auto run_phase(const Layout& layout, const Stream& stream, const Phase& phase,
                               const ControllerChoice& controller) const {
    const auto make_worker = [&](std::size_t partition) {
      return Worker(trial_.operation(partition), bench_.make_stage(controller));
    };
    if (bench_.spec.clock == ClockKind::Virtual)
      return simulate_pipeline(layout.workers, stream, phase, bench_.context, make_worker);
    require_room_to_feed(layout, feed_bytes<Stream>(layout, stream.lap_size()));
    auto run =
        run_pipeline(bench_.topology, layout, stream, std::span(&phase, 1), bench_.context, make_worker);
    bench_.was_pinned = bench_.was_pinned && run.was_pinned;
    return run;
  }

  // The busiest partition sets the pace.
  [[nodiscard]] double simulated_capacity() const {
    const Stream stream = trial_.stream(1);
    std::vector<double> events(bench_.bench.layout.workers);
    for (std::size_t index = 0; index < stream.lap_size(); ++index)
      ++events[stream.worker_of(stream.event(index))];
    return static_cast<double>(stream.lap_size()) / std::ranges::max(events) * kNanosecondsPerSecond /
           static_cast<double>(bench_.bench.cost_ns);
  }

  [[nodiscard]] double measured_capacity() const {
    constexpr double kLongEnoughSeconds = 0.04;
    const std::size_t lap_size = trial_.stream(1).lap_size();
    const ControllerChoice keep_all{"", &controllers().front()};
    const auto measure = [&](std::uint64_t events) {
      return std::move(
          run_phase(bench_.bench.layout, trial_.stream((events - 1) / lap_size + 1), {events}, keep_all)
              .phases.front());
    };
    const std::uint64_t most = trial_.most_laps() * lap_size;
    std::uint64_t events = std::min<std::uint64_t>(bench_.bench.layout.workers, most);
    while (events < most && measure(events).seconds() < kLongEnoughSeconds)
      events = std::min(3 * events, most);
    std::vector<double> rates(bench_.bench.method.repetitions);
    for (double& rate : rates) rate = measure(events).events_per_second();
    return median(rates);
  }

  OverloadBench& bench_;
  Trial trial_;
};

}  // namespace spillway
