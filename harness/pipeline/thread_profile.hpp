// Where one thread's time went in one phase. All of it is noted per wait, batch or phase, never per event.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <spillway/harness/pipeline/layout.hpp>
#include <spillway/harness/support/descriptor.hpp>

namespace spillway {

struct CounterReading {
  std::uint64_t count = 0;
  std::uint64_t enabled_ns = 0;
  std::uint64_t running_ns = 0;  // less than enabled_ns while events take turns on the hardware
};

// The count between two readings, scaled up for the time that the event was off the hardware. Nothing if it
// never ran or never moved, as under hypervisors that accept an event and do not count it.
std::optional<std::uint64_t> count_between(const CounterReading& before, const CounterReading& after);

// One perf event of the calling thread, in user space.
class PerfCounter {
 public:
  enum class Event : std::uint8_t { Cycles, Instructions, CacheMisses, PageFaults };

  explicit PerfCounter(Event event);

  [[nodiscard]] bool is_open() const { return descriptor_.number() >= 0; }
  void start() { started_ = read(); }
  // Nothing where the system does not count this event.
  [[nodiscard]] std::optional<std::uint64_t> since_start() const;

 private:
  [[nodiscard]] std::optional<CounterReading> read() const;

  Descriptor descriptor_;
  std::optional<CounterReading> started_;
};

enum class ThreadRole : std::uint8_t { Worker, Source };

// The batches in a channel, sampled whenever the thread takes one.
struct QueueDepth {
  std::uint64_t samples = 0;
  std::uint64_t sum = 0;
  std::uint64_t max = 0;

  void sample(std::uint64_t batches) {
    ++samples;
    sum += batches;
    max = std::max(max, batches);
  }
  // Requires a sample.
  [[nodiscard]] double mean() const { return static_cast<double>(sum) / static_cast<double>(samples); }
};

struct ThreadProfile {
  ThreadRole role = ThreadRole::Worker;
  std::size_t index = 0;          // among those of its role
  std::optional<unsigned> cpu{};  // that the placement gave it
  bool was_pinned = false;
  std::uint64_t events = 0;

  // These three add up to the phase's length.
  std::int64_t busy_ns = 0;
  std::int64_t starved_ns = 0;  // with no event to take, which includes being done before the others
  std::int64_t blocked_ns = 0;  // on a full queue

  std::int64_t descheduled_ns = 0;  // among those
  double reference_speed = 0;       // where the phase asks for it
  QueueDepth queue_depth{};
  std::uint64_t voluntary_switches = 0;
  std::uint64_t involuntary_switches = 0;
  std::optional<std::uint64_t> cycles{};
  std::optional<std::uint64_t> instructions{};
  std::optional<std::uint64_t> cache_misses{};

  [[nodiscard]] std::int64_t elapsed_ns() const { return busy_ns + starved_ns + blocked_ns; }
};

// Adds what no thread knows by itself: who it is, and how long it then waited for the last to finish.
void complete_profiles(std::span<ThreadProfile> threads, const Layout& layout, const Topology& topology,
                       bool was_pinned);

// The thread that the others wait for: the busiest. Requires one.
const ThreadProfile& bottleneck_of(std::span<const ThreadProfile> threads);

// The busiest worker's events over the workers' mean, so 1 is even. Requires an event.
double skew_of(std::span<const ThreadProfile> threads);

// Reads what the system counts of the thread that made it.
class ThreadMeter {
 public:
  void start();
  // Fills in the counts since start(), and the busy time since `began_ns`, given the profile's waits.
  void stop(std::int64_t began_ns, ThreadProfile& profile) const;

 private:
  PerfCounter cycles_{PerfCounter::Event::Cycles};
  PerfCounter instructions_{PerfCounter::Event::Instructions};
  PerfCounter cache_misses_{PerfCounter::Event::CacheMisses};
  std::int64_t off_cpu_ns_ = 0;  // the clock less the thread's CPU time
  std::int64_t voluntary_switches_ = 0;
  std::int64_t involuntary_switches_ = 0;
};

}  // namespace spillway
