#include <algorithm>
#include <atomic>
#include <cmath>
#include <fstream>
#include <numeric>
#include <string>
#include <utility>

#include <spillway/core/support/distributions.hpp>
#include <spillway/harness/pipeline/machine_noise.hpp>
#include <spillway/harness/pipeline/thread_profile.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

// Two threads take turns to count the passes, and the leader times them.
double exchange(std::atomic<std::uint32_t>& passes, bool is_leader, const PinnedThreads& threads) {
  constexpr std::uint32_t kPassesTimed = 32;
  constexpr std::uint32_t kPasses = 16 * kPassesTimed;
  std::int64_t least_ns = INT64_MAX;
  std::int64_t began = 0;
  for (std::uint32_t pass = is_leader ? 0 : 1; pass < kPasses; pass += 2) {
    // A pause would take longer than what is timed.
    constexpr unsigned kBareSpins = 10'000;
    const auto is_turn = [&] { return passes.load(std::memory_order_acquire) == pass; };
    for (unsigned spins = 0; !is_turn(); ++spins) {
      if (spins == kBareSpins) threads.wait_until(is_turn);
    }
    if (pass % kPassesTimed == 0) {
      const std::int64_t now = now_ns();
      if (pass > 0) least_ns = std::min(least_ns, now - began);
      began = now;
    }
    passes.store(pass + 1, std::memory_order_release);
  }
  return static_cast<double>(least_ns) / kPassesTimed;
}

}  // namespace

double reference_speed() {
  constexpr std::size_t kCounts = 1U << 15U;
  constexpr std::size_t kHeld = 1U << 10U;
  constexpr std::uint32_t kSteps = 50'000;
  constexpr int kParts = 7;
  std::vector<std::uint32_t> counts(kCounts);
  std::vector<std::uint32_t> held(kHeld);
  std::vector<double> speeds;
  std::uint64_t results = 0;
  for (std::uint64_t state = 0; speeds.size() < kParts;) {
    const std::int64_t began = now_ns();
    for (std::uint32_t step = 0; step < kSteps; ++step) {
      state += 0x9e3779b97f4a7c15U;
      const std::uint64_t hash = (state ^ state >> 30U) * 0xbf58476d1ce4e5b9U;
      const auto key = static_cast<std::uint32_t>(hash >> 49U);
      results += counts[key ^ 1U];
      ++counts[key];
      --counts[std::exchange(held[step % kHeld], key)];
      if ((hash >> 40U) % 8 == 0) counts[results % kCounts] += counts[hash % kCounts] & 1U;
    }
    speeds.push_back(kSteps * kNanosecondsPerSecond /
                     static_cast<double>(std::max<std::int64_t>(now_ns() - began, 1)));
  }
  asm volatile("" : : "r"(results));
  return median(speeds);
}

std::optional<double> time_core_to_core(const Topology& topology, const Layout& layout,
                                        const Context& context) {
  if (layout.feed != Feed::Queue || !topology.has_cores_for(layout.threads())) return std::nullopt;
  alignas(128) std::atomic<std::uint32_t> passes = 0;
  double ns = 0;
  PinnedThreads threads(topology, layout.workers + 1, context);
  threads.run([&](std::size_t thread) {
    if (thread == 0) ns = exchange(passes, true, threads);
    if (thread == layout.workers) exchange(passes, false, threads);
  });
  context.check();
  return ns;
}

void Stalls::merge(const Stalls& later) {
  watched_ns += later.watched_ns;
  threads = std::max(threads, later.threads);
  lengths_ns.insert(lengths_ns.end(), later.lengths_ns.begin(), later.lengths_ns.end());
  involuntary_switches += later.involuntary_switches;
}

double Stalls::stalled_share() const {
  return std::min(share(std::reduce(lengths_ns.begin(), lengths_ns.end()),
                        watched_ns * static_cast<std::int64_t>(threads))
                      .value_or(0),
                  1.0);
}

double Stalls::longest_ns() const {
  return lengths_ns.empty() ? 0 : static_cast<double>(std::ranges::max(lengths_ns));
}

double Stalls::latency_ns(double share, double load) const {
  constexpr double kMaxLoad = 0.99;
  const double allowed_ns = (1 - share) * static_cast<double>(watched_ns) * (1 - std::min(load, kMaxLoad));
  const auto time_above = [&](double latency) {
    double sum = 0;
    for (const std::int64_t length : lengths_ns) sum += std::max(static_cast<double>(length) - latency, 0.0);
    return sum * threads_passed(threads) / static_cast<double>(threads);
  };
  return std::round(
      bisect(0, longest_ns(), -allowed_ns, [&](double latency) { return -time_above(latency); }));
}

Stalls watch_for_stalls(const Topology& topology, std::size_t threads, double seconds,
                        const Context& context) {
  // Threads that share a core would only stall each other.
  std::vector<Stalls> by_thread(std::min(threads, topology.cores()));
  const auto length_ns = static_cast<std::int64_t>(seconds * kNanosecondsPerSecond);
  PinnedThreads pinned(topology, by_thread.size(), context);
  pinned.run([&](std::size_t thread) {
    Stalls own;
    ThreadMeter meter;
    const std::int64_t began = pinned.meet();
    meter.start();
    for (std::int64_t last = now_ns(); last - began < length_ns; pinned.check()) {
      const std::int64_t now = now_ns();
      if (now - last >= kShortestStallNs) own.lengths_ns.push_back(now - last);
      last = now;
    }
    ThreadProfile profile;
    meter.stop(began, profile);
    own.involuntary_switches = profile.involuntary_switches;
    by_thread[thread] = std::move(own);
  });
  Stalls all{.watched_ns = length_ns, .threads = by_thread.size()};
  for (const Stalls& own : by_thread) all.merge(own);
  return all;
}

StealMeter::Ticks StealMeter::read() {
  constexpr int kColumnsThroughSteal = 8;
  std::ifstream file("/proc/stat");
  std::string name;
  file >> name;
  Ticks ticks;
  for (int column = 0; column < kColumnsThroughSteal && file >> ticks.stolen; ++column)
    ticks.all += ticks.stolen;
  return file ? ticks : Ticks{};
}

std::optional<double> StealMeter::since_start() const {
  const Ticks now = read();
  return share(now.stolen - start_.stolen, now.all - start_.all);
}

}  // namespace spillway
