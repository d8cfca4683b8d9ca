#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <spillway/harness/pipeline/channel.hpp>
#include <spillway/harness/pipeline/histogram.hpp>
#include <spillway/harness/pipeline/stream.hpp>

namespace spillway {

// A source that takes up an event this long after it was due has not kept its schedule.
inline constexpr std::int64_t kLateNs = 1'000'000;

// What one thread, or all of them, measured in one phase.
struct PhaseMeasures {
  std::uint64_t events = 0;     // that the workers processed
  std::int64_t elapsed_ns = 0;  // until the last of them was done
  std::int64_t busy_ns = 0;     // inside the workers' `process`, summed
  // In a paced phase only:
  std::uint64_t late_at_source = 0;
  Histogram latency_ns{};  // from when an event was due until its batch was done

  void merge(const PhaseMeasures& from) {
    events += from.events;
    elapsed_ns = std::max(elapsed_ns, from.elapsed_ns);
    busy_ns += from.busy_ns;
    late_at_source += from.late_at_source;
    latency_ns.merge(from.latency_ns);
  }

  [[nodiscard]] double seconds() const {
    return static_cast<double>(std::max<std::int64_t>(elapsed_ns, 1)) / kNanosecondsPerSecond;
  }
  [[nodiscard]] double events_per_second() const { return static_cast<double>(events) / seconds(); }
};

template <class Worker, class Event>
void process_and_measure(Worker& worker, const Batch<Event>& batch, const Schedule& schedule,
                         PhaseMeasures& measures) {
  if (batch.size == 0) return;
  const std::int64_t began = now_ns();
  const auto events = std::span(batch.events).first(batch.size);
  const auto positions = std::span(batch.positions).first(batch.size);
  if constexpr (TimedWorker<Worker, Event>) {
    worker.process(events, positions, schedule);
  } else {
    worker.process(events);
  }
  const std::int64_t done = now_ns();

  measures.events += batch.size;
  measures.busy_ns += done - began;
  measures.elapsed_ns = done - schedule.start_ns();
  if (!schedule.is_paced() || TimedWorker<Worker, Event>) return;
  for (const std::uint64_t position : positions) {
    measures.latency_ns.record(
        static_cast<std::uint64_t>(std::max<std::int64_t>(done - schedule.due_ns(position), 0)));
  }
}

}  // namespace spillway
