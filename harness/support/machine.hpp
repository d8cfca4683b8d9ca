#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace spillway {

// The bytes that this process may still take: the least of free memory, its cgroups' room and its rlimit.
std::size_t available_memory();

// The least that any cgroup of a process, or any above it, has left below its limit.
std::size_t room_in_cgroups(const std::string& membership, const std::string& mount);

// How many threads a parallel loop gets here, under `threads` too.
std::size_t usable_threads();

// CPU time used by the calling thread.
std::int64_t thread_cpu_ns();

// What made a result.
struct Machine {
  std::string version;
  std::string compiler;
  std::string flags;
  std::string cpu;
  unsigned cores = 0;  // logical, and open to this process
};

Machine this_machine();

}  // namespace spillway
