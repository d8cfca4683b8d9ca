#pragma once

#include <optional>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/experiment/bench_stage.hpp>
#include <spillway/harness/experiment/overload_spec.hpp>

namespace spillway {

FlagGroup overload_flags(bool is_join);

// Nothing without --offered-load. It sets the benchmark's cost either way.
std::optional<OverloadSpec> read_overload_spec(const Options& flags, bool is_join, BenchSpec& bench);

}  // namespace spillway
