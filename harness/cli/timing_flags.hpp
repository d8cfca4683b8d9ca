#pragma once

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/experiment/bench_stage.hpp>

namespace spillway {

FlagGroup placement_flags();
CpuChoice read_cpu_choice(const Options& flags);

// Those too.
FlagGroup timing_flags();
BenchSpec read_bench_spec(const Options& flags);

}  // namespace spillway
