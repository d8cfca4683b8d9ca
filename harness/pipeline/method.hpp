// How peak throughput and latency are measured, whatever the workers do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/harness/pipeline/close_cores.hpp>
#include <spillway/harness/pipeline/estimate.hpp>
#include <spillway/harness/pipeline/machine_noise.hpp>
#include <spillway/harness/pipeline/phase_measures.hpp>
#include <spillway/harness/support/context.hpp>

namespace spillway {

inline constexpr std::size_t kMaxRepetitions = 10'000;

struct BenchMethod {
  std::size_t repetitions = 5;   // at least, if there is a precision
  double seconds = 0.04;         // that one repetition aims to last
  std::optional<double> rate{};  // events per second while latency is measured; by default half of the peak
  // Repetitions go on until each speed's interval is no wider than this share of it, or have taken that long.
  std::optional<double> precision{};
  double most_seconds_per_case = 0;
};

// One thing to be timed.
struct BenchmarkCase {
  std::size_t lap_size = 1;
  std::uint64_t most_laps = 1;
  // Plays the phases through fresh workers, and returns the measures of the last.
  std::function<PhaseMeasures(std::span<const Phase>)> run;
  std::size_t against = 0;  // the case with which its speed is compared, which has the same threads
  CloseCores::Probe core_to_core{};
};

struct Throughput {
  std::vector<double> repetitions{};  // events per second, in the order run
  std::vector<double> references{};   // the reference_speed() of the busiest thread beside each
  std::uint64_t laps = 0;             // in each repetition
  double median = 0;
  double spread = 0;                        // (highest - lowest) / median
  double ns_per_event = 0;                  // inside the workers; the repetitions' median
  std::vector<ThreadProfile> threads{};     // in the median repetition
  Estimate speed{};                         // the median again
  Estimate relative{};                      // from the ratios within rounds
  double relative_in_workers = 1;           // the same by ns_per_event, which no slow source holds back
  std::optional<double> core_to_core_ns{};  // the repetitions' median
  double longest_stall_ns = 0;              // that a thread was off its CPU in one repetition
  std::optional<bool> is_precise{};         // if a precision was asked for
};

struct Percentile {
  std::string_view field;
  std::string_view heading;
  double share;
};
inline constexpr std::array kPercentiles{Percentile{"p50", "p50", 0.5}, Percentile{"p99", "p99", 0.99},
                                         Percentile{"p999", "p99.9", 0.999}, Percentile{"max", "max", 1}};

struct Latency {
  double rate = 0;
  std::uint64_t events = 0;
  std::uint64_t late_at_source = 0;
  std::uint64_t p50 = 0;
  std::uint64_t p99 = 0;
  std::uint64_t p999 = 0;
  std::uint64_t max = 0;
  double achieved_rate = 0;

  // More late events than this would reach into the 99th percentile.
  [[nodiscard]] bool kept_schedule() const { return late_at_source * 100 <= events; }
};

// How far one of kPercentiles can be trusted.
struct PercentileError {
  Estimate estimate{};
  double noise_ns = 0;       // what the idle threads' stalls alone would make it
  bool is_machines = false;  // stalls explain it, so it says little of the policy
};

struct MachineNoise {
  Stalls idle{};
  std::optional<double> steal_share{};
  // Of the threads themselves, while their latency was measured.
  double descheduled_share = 0;
  std::uint64_t involuntary_switches = 0;
};

struct Timing {
  Throughput throughput;
  Latency latency;
  std::array<PercentileError, kPercentiles.size()> errors{};
  MachineNoise noise{};
};

using OnTimed = std::function<void(std::size_t index, const Timing&)>;
using WatchForStalls = std::function<Stalls(double seconds)>;

// Rounds take the cases in turn, so that a change in the machine's speed touches all alike: first for
// throughput, and then for latency. Each is handed over straight after its last, so that an interrupt loses
// as few as can be.
void time_cases(std::span<const BenchmarkCase> cases, const BenchMethod& method, const WatchForStalls& watch,
                Context& context, const OnTimed& on_timed);

}  // namespace spillway
