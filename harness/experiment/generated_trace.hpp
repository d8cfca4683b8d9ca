#pragma once

#include <cstdint>

#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// The trace that reading `generate`'s file under this specification would give.
Trace generate_trace(const NamedOptions& workload, std::uint64_t seed, const TraceSpec& spec);

}  // namespace spillway
