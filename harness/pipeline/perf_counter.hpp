#pragma once

#include <cstdint>
#include <optional>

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
  PerfCounter(const PerfCounter&) = delete;
  PerfCounter& operator=(const PerfCounter&) = delete;
  ~PerfCounter();

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  void start() { started_ = read(); }
  // Nothing where the system does not count this event.
  [[nodiscard]] std::optional<std::uint64_t> since_start() const;

 private:
  [[nodiscard]] std::optional<CounterReading> read() const;

  int descriptor_;
  std::optional<CounterReading> started_;
};

}  // namespace spillway
