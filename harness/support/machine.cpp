#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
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

// The first number in the file, or that on the line with this name.
std::optional<std::size_t> number_in(const std::filesystem::path& path, std::string_view name = {}) {
  std::ifstream file(path);
  for (std::string word; !name.empty() && file >> word && word != name;) continue;
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::size_t room_in_group(const std::filesystem::path& group, bool is_v2) {
  const std::optional<std::size_t> limit =
      number_in(group / (is_v2 ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit) return SIZE_MAX;
  std::size_t used = number_in(group / (is_v2 ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  // The kernel gives up cached files before it kills.
  for (const std::string cache : {"active_file", "inactive_file"})
    used -= std::min(used, number_in(group / "memory.stat", is_v2 ? cache : "total_" + cache).value_or(0));
  return *limit - std::min(*limit, used);
}

}  // namespace

std::size_t room_in_cgroups(const std::string& membership, const std::string& mount) {
  std::size_t bytes = SIZE_MAX;
  std::ifstream file(membership);
  for (std::string line; std::getline(file, line);) {
    // Each is NUMBER:CONTROLLERS:PATH, and version 2 lists no controllers.
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    if (second == std::string::npos) continue;
    const std::vector<std::string> controllers = split(line.substr(first, second - first), ',');
    const bool is_v2 = controllers.empty();
    if (!is_v2 && std::ranges::count(controllers, "memory") == 0) continue;
    // Slurm limits the job, which lies above the task's own group.
    std::filesystem::path group = is_v2 ? mount : mount + "/memory";
    bytes = std::min(bytes, room_in_group(group, is_v2));
    for (const std::filesystem::path& name : std::filesystem::path(line.substr(second + 1)).relative_path())
      bytes = std::min(bytes, room_in_group(group /= name, is_v2));
  }
  return bytes;
}

std::size_t available_memory() {
  std::size_t bytes = room_in_cgroups("/proc/self/cgroup", "/sys/fs/cgroup");
  if (const std::optional<std::size_t> free = number_in("/proc/meminfo", "MemAvailable:"))
    bytes = std::min(bytes, *free * 1024);
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  return bytes;
}

std::size_t usable_threads() {
  return std::min(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                  tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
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
