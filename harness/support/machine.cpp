#include <algorithm>
#include <ctime>
#include <fstream>
#include <optional>

#include <oneapi/tbb/info.h>
#include <sys/resource.h>

#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// What follows the colon on the first line that starts with `name`.
std::string field_of(const char* path, std::string_view name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name))
      return std::string(trimmed(std::string_view(line).substr(line.find(':') + 1)));
  }
  return {};
}

std::optional<std::size_t> number_in(const char* path) {
  std::size_t number = 0;
  if (std::ifstream(path) >> number) return number;
  return std::nullopt;
}

}  // namespace

std::size_t available_memory() {
  std::size_t bytes = SIZE_MAX;
  if (const std::string free = field_of("/proc/meminfo", "MemAvailable"); !free.empty()) {
    bytes = std::stoull(free) * 1024;
  }
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    bytes = std::min(bytes, number_in(path).value_or(SIZE_MAX));
  }
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  return bytes;
}

std::int64_t thread_cpu_ns() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

Machine this_machine() {
  const std::string cpu = field_of("/proc/cpuinfo", "model name");
  return {.version = SPILLWAY_VERSION,
          .compiler = SPILLWAY_COMPILER,
          .flags = std::string(trimmed(SPILLWAY_FLAGS)),
          .cpu = cpu.empty() ? "unknown" : cpu,
          .cores = static_cast<unsigned>(tbb::info::default_concurrency())};
}

}  // namespace spillway
