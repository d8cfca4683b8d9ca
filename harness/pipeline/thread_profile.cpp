#include <array>

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <spillway/harness/pipeline/schedule.hpp>
#include <spillway/harness/pipeline/thread_profile.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {

namespace {

int open_event(PerfCounter::Event event) {
  constexpr std::array<std::uint64_t, 4> kConfigs{PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS,
                                                  PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_SW_PAGE_FAULTS};
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = event == PerfCounter::Event::PageFaults ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE;
  attributes.config = kConfigs.at(static_cast<std::size_t>(event));
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  // Leaving these out is what lets an ordinary user count, up to perf_event_paranoid = 2.
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, /*pid=*/0, /*cpu=*/-1, /*group=*/-1, PERF_FLAG_FD_CLOEXEC));
}

}  // namespace

std::optional<std::uint64_t> count_between(const CounterReading& before, const CounterReading& after) {
  if (after.count <= before.count || after.running_ns <= before.running_ns) return std::nullopt;
  const double scale = static_cast<double>(after.enabled_ns - before.enabled_ns) /
                       static_cast<double>(after.running_ns - before.running_ns);
  return static_cast<std::uint64_t>(static_cast<double>(after.count - before.count) * scale);
}

PerfCounter::PerfCounter(Event event) : descriptor_(open_event(event)) {}

std::optional<std::uint64_t> PerfCounter::since_start() const {
  const std::optional<CounterReading> now = read();
  return started_ && now ? count_between(*started_, *now) : std::nullopt;
}

std::optional<CounterReading> PerfCounter::read() const {
  CounterReading reading;  // laid out as read_format asks
  if (::read(descriptor_.number(), &reading, sizeof reading) != sizeof reading) return std::nullopt;
  return reading;
}

namespace {

rusage usage_of_this_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage;
}

}  // namespace

void complete_profiles(std::span<ThreadProfile> threads, const Layout& layout, const Topology& topology,
                       bool was_pinned) {
  const std::int64_t elapsed_ns =
      std::ranges::max_element(threads, {}, &ThreadProfile::elapsed_ns)->elapsed_ns();
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    ThreadProfile& profile = threads[thread];
    const bool is_worker = thread < layout.workers;
    profile.role = is_worker ? ThreadRole::Worker : ThreadRole::Source;
    profile.index = is_worker ? thread : thread - layout.workers;
    if (topology.placement() != ThreadPlacement::None) profile.cpu = topology.cpu_for(thread).id;
    profile.was_pinned = was_pinned;
    profile.starved_ns += elapsed_ns - profile.elapsed_ns();
  }
}

const ThreadProfile& bottleneck_of(std::span<const ThreadProfile> threads) {
  return *std::ranges::max_element(threads, {}, &ThreadProfile::busy_ns);
}

double skew_of(std::span<const ThreadProfile> threads) {
  std::uint64_t workers = 0;
  std::uint64_t events = 0;
  std::uint64_t most = 0;
  for (const ThreadProfile& thread : threads) {
    if (thread.role != ThreadRole::Worker) continue;
    ++workers;
    events += thread.events;
    most = std::max(most, thread.events);
  }
  return static_cast<double>(most * workers) / static_cast<double>(events);
}

void ThreadMeter::start() {
  const rusage usage = usage_of_this_thread();
  voluntary_switches_ = usage.ru_nvcsw;
  involuntary_switches_ = usage.ru_nivcsw;
  for (PerfCounter* counter : {&cycles_, &instructions_, &cache_misses_}) counter->start();
  off_cpu_ns_ = now_ns() - thread_cpu_ns();
}

void ThreadMeter::stop(std::int64_t began_ns, ThreadProfile& profile) const {
  profile.busy_ns = now_ns() - began_ns - profile.starved_ns - profile.blocked_ns;
  profile.descheduled_ns = std::max<std::int64_t>(now_ns() - thread_cpu_ns() - off_cpu_ns_, 0);
  profile.cycles = cycles_.since_start();
  profile.instructions = instructions_.since_start();
  profile.cache_misses = cache_misses_.since_start();
  const rusage usage = usage_of_this_thread();
  profile.voluntary_switches = static_cast<std::uint64_t>(usage.ru_nvcsw - voluntary_switches_);
  profile.involuntary_switches = static_cast<std::uint64_t>(usage.ru_nivcsw - involuntary_switches_);
}

}  // namespace spillway
