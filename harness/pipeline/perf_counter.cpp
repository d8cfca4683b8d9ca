#include <array>

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <spillway/harness/pipeline/perf_counter.hpp>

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

PerfCounter::~PerfCounter() {
  if (is_open()) close(descriptor_);
}

std::optional<std::uint64_t> PerfCounter::since_start() const {
  const std::optional<CounterReading> now = read();
  return started_ && now ? count_between(*started_, *now) : std::nullopt;
}

std::optional<CounterReading> PerfCounter::read() const {
  CounterReading reading;  // laid out as read_format asks
  if (!is_open() || ::read(descriptor_, &reading, sizeof reading) != sizeof reading) return std::nullopt;
  return reading;
}

}  // namespace spillway
