#pragma once

#include <string_view>
#include <vector>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/experiment/join_spec.hpp>

namespace spillway {

inline constexpr const char* kJoinOperands =
    "LEFT RIGHT, or one file with a side column. Each may be a folder or a quoted glob; - is standard input";

inline constexpr std::string_view kUsualMemories = "2%,5%,10%,25%,50%";
inline constexpr std::uint64_t kMostTupleBytes = 1'000'000'000;

// The flags that say which trace to read and how to join it.
std::vector<FlagGroup> join_flags();
// --memory and --row-bytes.
FlagGroup memory_flags(std::string_view default_memory);
// Those, --policies and --partitions. The caller reads --partitions itself.
FlagGroup shedding_flags(std::string_view default_memory);

TraceSpec read_trace_spec(const Call& call);
// Pass the result to prepare_join().
JoinSpec read_join_spec(const Call& call, std::string_view default_memory);

}  // namespace spillway
