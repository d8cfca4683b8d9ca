#pragma once

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/experiment/bench_stage.hpp>

namespace spillway {

FlagGroup timing_flags();
BenchSpec read_bench_spec(const Options& flags);

}  // namespace spillway
