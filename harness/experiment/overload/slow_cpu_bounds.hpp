// The most results that any dropper could make on the virtual clock.
#pragma once

#include <map>

#include <spillway/harness/experiment/bench/join_stream.hpp>
#include <spillway/harness/experiment/overload/overload_runs.hpp>

namespace spillway {

// Gives each run its optimum, at the longest latency that it had itself, and its share of that. The runs were
// all offered these arrivals of that stream. `known` has the optima for them so far, by latency.
void add_slow_cpu_bounds(std::span<OverloadRun> runs, const JoinStream& stream,
                         std::span<const std::int64_t> arrivals, std::int64_t cost_ns, offline::StopRule stop,
                         std::map<std::uint64_t, Range>& known, Context& context);

}  // namespace spillway
