#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace spillway {

// Either order takes one hardware thread of every physical core before any second one.
enum class ThreadPlacement : std::uint8_t {
  Compact,  // fill a shared cache, a NUMA node and a package before the next
  Spread,   // take packages in turn, and within each its NUMA nodes and caches
  None,     // leave it to the system
};

struct CpuChoice {
  ThreadPlacement placement = ThreadPlacement::Compact;
  std::vector<unsigned> cpus{};  // the system's numbers; empty for all that the process may use
};

std::string_view name_of(ThreadPlacement placement);

// "0-3,8", as taskset takes it. Throws UserError.
std::vector<unsigned> parse_cpu_list(std::string_view text);

}  // namespace spillway
