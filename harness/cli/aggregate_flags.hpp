#pragma once

#include <string_view>
#include <vector>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/experiment/aggregate_spec.hpp>

namespace spillway {

inline constexpr const char* kAggregateOperands = "one or more files, folders or globs; - is standard input";

// The query, its quality and the reader's flags.
std::vector<FlagGroup> aggregate_flags();
FlagGroup sampling_flags(std::string_view default_loads);

AggregateSpec read_aggregate_spec(const Call& call, std::string_view default_loads);

}  // namespace spillway
