#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <spillway/harness/pipeline/channel.hpp>
#include <spillway/harness/pipeline/histogram.hpp>
#include <spillway/harness/pipeline/stream.hpp>
#include <spillway/harness/pipeline/thread_profile.hpp>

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

  std::vector<ThreadProfile> threads{};  // workers first

  void merge(const PhaseMeasures& from) {
    events += from.events;
    elapsed_ns = std::max(elapsed_ns, from.elapsed_ns);
    busy_ns += from.busy_ns;
    late_at_source += from.late_at_source;
    latency_ns.merge(from.latency_ns);
    threads.insert(threads.end(), from.threads.begin(), from.threads.end());
  }

  [[nodiscard]] double seconds() const {
    return static_cast<double>(std::max<std::int64_t>(elapsed_ns, 1)) / kNanosecondsPerSecond;
  }
  [[nodiscard]] double events_per_second() const { return static_cast<double>(events) / seconds(); }
};

// The positions rise, so their latencies fall.
inline void record_latencies(std::span<const std::uint64_t> positions, const Schedule& schedule,
                             std::int64_t done_ns, Histogram& latency_ns) {
  latency_ns.record_falling(positions.size(), [&](std::size_t at) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(done_ns - schedule.due_ns(positions[at]), 0));
  });
}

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
  record_latencies(positions, schedule, done, measures.latency_ns);
}

}  // namespace spillway
