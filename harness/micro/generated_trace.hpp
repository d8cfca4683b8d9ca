#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {

// A workload's events, for one whose keys fit in 32 bits.
inline std::vector<TraceEvent> generated_trace(std::string_view workload) {
  std::vector<TraceEvent> trace;
  generate(parse_named_options(workload), 1, [&](std::span<const GeneratedEvent> events) {
    for (const GeneratedEvent& event : events) {
      trace.push_back({event.time, static_cast<std::uint32_t>(event.key), event.side});
    }
  });
  return trace;
}

}  // namespace spillway
