#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include <spillway/harness/pipeline/method.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kTimedPerWarmUpEvent = 8;
// A machine whose own speed drifts has other states than those that one benchmark meets. So an interval is at
// least this many times as wide as that drift, each way: policies feel it nearly alike, and a queue far more.
constexpr double kRatioPerDrift = 0.5;
constexpr double kSpeedPerDrift = 3;
constexpr double kLatencyPerDrift = 5;
// A short benchmark may meet only one state, and so see no drift at all.
constexpr double kLeastMargin = 0.047;
// Before an interval counts as narrow: a block of one or two repetitions may agree with the others by luck.
constexpr std::size_t kFewestRounds = 3 * kMaxBlocks;

std::uint64_t whole_from_one_to(double wanted, std::uint64_t most) {
  return wanted >= static_cast<double>(most) ? most
                                             : static_cast<std::uint64_t>(std::max(std::ceil(wanted), 1.0));
}

// Runs the phase after untimed events that fill the workers' memory, as far as the stream has them to spare.
PhaseMeasures run_warm(const BenchmarkCase& bench_case, std::uint64_t warm_up, const Phase& timed) {
  const std::uint64_t spare = bench_case.most_laps * bench_case.lap_size - timed.events;
  return bench_case.run(std::array{Phase{std::min(warm_up, spare)}, timed});
}

// Whole laps, so that every part of the trace weighs the same.
PhaseMeasures run_laps(const BenchmarkCase& bench_case, std::uint64_t laps) {
  const std::uint64_t events = laps * bench_case.lap_size;
  return run_warm(bench_case, events / kTimedPerWarmUpEvent, {.events = events, .has_reference = true});
}

// The trial runs also warm up the CPU and the allocator.
std::uint64_t laps_to_last(double seconds, const BenchmarkCase& bench_case) {
  constexpr double kGrowth = 8;
  for (std::uint64_t laps = 1;;) {
    const double wanted = seconds / run_laps(bench_case, laps).seconds();
    const std::uint64_t next =
        whole_from_one_to(static_cast<double>(laps) * std::min(wanted, kGrowth), bench_case.most_laps);
    if (wanted <= kGrowth || next == laps) return next;
    laps = next;
  }
}

using PercentileBlocks = std::array<std::vector<double>, kPercentiles.size()>;

PhaseMeasures run_paced(const BenchmarkCase& bench_case, std::uint64_t laps, double peak,
                        const BenchMethod& method, PercentileBlocks& blocks) {
  const double rate = method.rate.value_or(peak / 2);
  // Above the peak it is the workers that decide how long the run takes.
  const std::uint64_t events =
      whole_from_one_to(std::min(rate, peak) * method.seconds, bench_case.most_laps * bench_case.lap_size);
  PhaseMeasures measures =
      run_warm(bench_case, laps * bench_case.lap_size / kTimedPerWarmUpEvent, Phase{events, rate});
  for (std::size_t at = 0; at < kPercentiles.size(); ++at)
    blocks[at].push_back(static_cast<double>(measures.latency_ns.quantile(kPercentiles[at].share)));
  return measures;
}

std::vector<double> ratios_of(std::span<const double> dividends, std::span<const double> divisors) {
  std::vector<double> ratios(dividends.size());
  std::ranges::transform(dividends, divisors, ratios.begin(), [](double dividend, double divisor) {
    return divisor > 0 ? dividend / divisor : 1;
  });
  return ratios;
}

// One case's throughput, while its repetitions come in.
struct ThroughputRuns {
  std::uint64_t laps = 0;
  std::vector<double> speeds{};
  std::vector<double> references{};
  std::vector<double> ns_per_event{};
  std::vector<std::vector<ThreadProfile>> threads{};
  std::vector<double> core_to_core_ns{};
  double longest_stall_ns = 0;

  // Returns the seconds that it took.
  double repeat(const BenchmarkCase& bench_case) {
    PhaseMeasures measures = run_laps(bench_case, laps);
    speeds.push_back(measures.events_per_second());
    references.push_back(measures.threads.empty() ? 1 : bottleneck_of(measures.threads).reference_speed);
    ns_per_event.push_back(static_cast<double>(measures.busy_ns) / static_cast<double>(measures.events));
    if (const auto ns = bench_case.core_to_core ? bench_case.core_to_core() : std::nullopt)
      core_to_core_ns.push_back(*ns);
    for (const ThreadProfile& thread : measures.threads)
      longest_stall_ns = std::max(longest_stall_ns, static_cast<double>(thread.descheduled_ns));
    threads.push_back(std::move(measures.threads));
    return measures.seconds();
  }

  [[nodiscard]] Estimate against(const ThroughputRuns& first) const {
    if (this == &first) return {1, {{1, 1}}};
    return estimate_median(ratios_of(speeds, first.speeds)).widened(margin(kRatioPerDrift));
  }

  [[nodiscard]] Estimate speed() const { return estimate_median(speeds).widened(margin(kSpeedPerDrift)); }

  // The longer a benchmark runs, the fewer states it misses.
  [[nodiscard]] double margin(double per_drift) const {
    return std::max(per_drift * log_deviation(references), kLeastMargin) *
           std::sqrt(kFewestRounds / static_cast<double>(std::max(speeds.size(), kFewestRounds)));
  }

  [[nodiscard]] Throughput summary(const ThroughputRuns& first) const {
    std::vector<std::size_t> order(speeds.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::sort(order, {}, [&](std::size_t at) { return speeds[at]; });
    const double middle = median(speeds);
    return {speeds,
            references,
            laps,
            middle,
            (speeds[order.back()] - speeds[order.front()]) / middle,
            median(ns_per_event),
            threads[order[order.size() / 2]],
            speed(),
            against(first),
            median(ratios_of(first.ns_per_event, ns_per_event)),
            core_to_core_ns.empty() ? std::nullopt : std::optional(median(core_to_core_ns)),
            longest_stall_ns};
  }
};

std::vector<Throughput> measure_throughput(std::span<const BenchmarkCase> cases, const BenchMethod& method,
                                           std::span<CloseCores> cores,
                                           std::span<PercentileBlocks> early_latencies, Context& context) {
  std::vector<ThroughputRuns> runs(cases.size());
  // Where no case has another to be compared with, it is their own speeds that must be precise.
  const bool has_ratios =
      std::ranges::any_of(cases, [&](const BenchmarkCase& one) { return &cases[one.against] != &one; });
  const auto is_precise = [&](std::size_t at) {
    return runs[at].speeds.size() >= kFewestRounds &&
           (has_ratios ? runs[at].against(runs[cases[at].against]) : runs[at].speed())
               .is_within(method.precision.value_or(0));
  };
  double spent = 0;
  std::size_t next_look = 2;
  const auto wants_more = [&](std::size_t rounds) {
    if (rounds < method.repetitions) return true;
    if (!method.precision || spent >= method.most_seconds_per_case * static_cast<double>(cases.size()))
      return false;
    bool is_done = true;
    for (std::size_t at = 0; at < cases.size(); ++at) is_done = is_done && is_precise(at);
    return !is_done;
  };
  for (std::size_t round = 0; wants_more(round) && round < kMaxRepetitions; ++round) {
    context.begin(fmt::format("measuring speed, round {}", round + 1), cases.size());
    for (std::size_t at = 0; at < cases.size(); ++at) {
      if (round == 0) runs[at].laps = laps_to_last(method.seconds, cases[at]);
      CloseCores& own_cores = cores[cases[at].against];
      spent += own_cores.wait();
      spent += runs[at].repeat(cases[at]);
      // The latency runs come last and close together, so their interval also takes in some from along the
      // way.
      if (method.precision && round >= next_look) {
        own_cores.wait();
        run_paced(cases[at], runs[at].laps, median(runs[at].speeds), method, early_latencies[at]);
      }
      context.advance();
    }
    if (round >= next_look) next_look += std::max<std::size_t>(4, round / 4);
  }
  std::vector<Throughput> peaks;
  for (std::size_t at = 0; at < cases.size(); ++at) {
    peaks.push_back(runs[at].summary(runs[cases[at].against]));
    if (method.precision) peaks.back().is_precise = is_precise(at);
  }
  return peaks;
}

// One case's latency, likewise. Each repetition is a block.
class LatencyRuns {
 public:
  LatencyRuns(Throughput peak, const BenchMethod& method, PercentileBlocks early)
      : peak_(std::move(peak)), method_(method), blocks_(std::move(early)) {}

  void repeat(const BenchmarkCase& bench_case) {
    const PhaseMeasures measures = run_paced(bench_case, peak_.laps, peak_.median, method_, blocks_);
    all_.merge(measures);
    threads_ = std::max<std::size_t>(measures.threads.size(), 1);
    elapsed_ns_ += measures.seconds() * kNanosecondsPerSecond;
  }

  [[nodiscard]] Timing timing(MachineNoise noise, double longest_stall_ns) const {
    double descheduled_ns = 0;
    double longest_absence_ns = 0;  // of one thread in one round
    for (const ThreadProfile& thread : all_.threads) {
      descheduled_ns += static_cast<double>(thread.descheduled_ns);
      longest_absence_ns = std::max(longest_absence_ns, static_cast<double>(thread.descheduled_ns));
      noise.involuntary_switches += thread.involuntary_switches;
    }
    noise.descheduled_share = std::min(descheduled_ns / (elapsed_ns_ * static_cast<double>(threads_)), 1.0);
    const Histogram& latency = all_.latency_ns;
    Timing timing{peak_,
                  {rate_, all_.events, all_.late_at_source, latency.quantile(0.5), latency.quantile(0.99),
                   latency.quantile(0.999), latency.max(),
                   static_cast<double>(all_.events) / elapsed_ns_ * kNanosecondsPerSecond},
                  {},
                  std::move(noise)};
    const double load = rate_ / peak_.median;
    for (std::size_t at = 0; at < kPercentiles.size(); ++at) {
      const double share = kPercentiles[at].share;
      const auto value = static_cast<double>(latency.quantile(share));
      const double noise_ns = timing.noise.idle.latency_ns(share, load);
      // The idle threads may have been spared a stall that the run was not.
      const bool was_descheduled =
          longest_absence_ns >= value / 2 &&
          timing.noise.descheduled_share * threads_passed(threads_) >= (1 - share) * (1 - load);
      Estimate estimate = estimate_from_blocks(value, blocks_[at])
                              .widened(kLatencyPerDrift * log_deviation(peak_.references));
      // Long stalls are rare, so the longest that the benchmark met anywhere might as well have fallen here.
      if (estimate.ends)
        estimate.ends->high =
            std::max(estimate.ends->high,
                     value + longest_stall_ns - (1 - share) * elapsed_ns_ * std::max(1 - load, 0.0));
      timing.errors[at] = {estimate, noise_ns, load < 1 && (noise_ns >= value / 2 || was_descheduled)};
    }
    return timing;
  }

 private:
  Throughput peak_;
  BenchMethod method_;
  double rate_ = method_.rate.value_or(peak_.median / 2);
  PhaseMeasures all_;
  std::size_t threads_ = 1;
  double elapsed_ns_ = 0;
  PercentileBlocks blocks_;
};

}  // namespace

void time_cases(std::span<const BenchmarkCase> cases, const BenchMethod& method, const WatchForStalls& watch,
                Context& context, const OnTimed& on_timed) {
  const StealMeter steal;
  constexpr double kMaxPatience = 1;
  const double patience = method.precision ? std::min(method.most_seconds_per_case / 4, kMaxPatience) : 0;
  std::vector<CloseCores> cores;
  for (const BenchmarkCase& one : cases)
    cores.emplace_back(one.core_to_core, &cases[one.against] == &one ? patience : 0);
  std::vector<LatencyRuns> latencies;
  double longest_stall_ns = 0;
  std::vector<PercentileBlocks> early_latencies(cases.size());
  for (const Throughput& peak : measure_throughput(cases, method, cores, early_latencies, context)) {
    latencies.emplace_back(peak, method, early_latencies[latencies.size()]);
    longest_stall_ns = std::max(longest_stall_ns, peak.longest_stall_ns);
  }
  const std::size_t rounds = method.precision ? kMaxBlocks : std::min(method.repetitions, kMaxBlocks);
  context.begin("measuring latency", rounds * cases.size());
  Stalls idle;
  for (std::size_t round = 1; round <= rounds; ++round) {
    idle.merge(watch(method.seconds));
    for (std::size_t at = 0; at < cases.size(); ++at) {
      cores[cases[at].against].wait();
      latencies[at].repeat(cases[at]);
      if (round == rounds)
        on_timed(at, latencies[at].timing({idle, steal.since_start()},
                                          std::max(longest_stall_ns, idle.longest_ns())));
      context.advance();
    }
  }
  context.end_progress();
}

}  // namespace spillway
