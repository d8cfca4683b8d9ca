// What the machine does to a timing, whatever is timed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/harness/pipeline/layout.hpp>
#include <spillway/harness/pipeline/pinned_threads.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

// Steps per second of a fixed loop with the work of a small join, on the calling thread. It takes a
// millisecond or two. Stored results are compared by it, so the loop must never change.
double reference_speed();

// How long a cache line takes to pass between the first worker and the first source, if they have cores of
// their own.
std::optional<double> time_core_to_core(const Topology& topology, const Layout& layout,
                                        const Context& context);

// A gap this long between two readings of the clock is a stall.
inline constexpr std::int64_t kShortestStallNs = 5000;

// How many of a pipeline's threads can delay one event: a source and a worker at most.
inline double threads_passed(std::size_t threads) { return threads > 1 ? 2 : 1; }

// What pinned threads suffered while they did nothing but read the clock.
struct Stalls {
  std::int64_t watched_ns = 0;  // by each thread
  std::vector<std::int64_t> lengths_ns{};
  std::uint64_t involuntary_switches = 0;
  std::size_t threads = 1;

  void merge(const Stalls& later);
  [[nodiscard]] double stalled_share() const;  // of the mean thread
  [[nodiscard]] double longest_ns() const;
  // The latency that these stalls alone would give that share of some evenly spaced events, were the workers
  // `load` busy: a backlog then takes longer to drain than the stall that caused it.
  [[nodiscard]] double latency_ns(double share, double load) const;
};

Stalls watch_for_stalls(const Topology& topology, std::size_t threads, double seconds,
                        const Context& context);

// The share of the CPUs' time that a hypervisor has given to others, where the system says.
class StealMeter {
 public:
  [[nodiscard]] std::optional<double> since_start() const;

 private:
  struct Ticks {
    std::uint64_t stolen = 0;
    std::uint64_t all = 0;
  };

  static Ticks read();

  Ticks start_ = read();
};

}  // namespace spillway
