#pragma once

#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/experiment/join_profile.hpp>
#include <spillway/harness/experiment/join_spec.hpp>
#include <spillway/harness/input/table_profile.hpp>

namespace spillway {

struct Inspection {
  std::vector<TableProfile> tables{};  // one per operand
  std::optional<JoinProfile> join{};
};

// Needs no key or window, and holds no rows. Times are left out for an operand that has no such column.
Inspection inspect_tables(const TraceSpec& spec, Console& console);

// The same and the join, from one reading of the files.
Inspection inspect_join(const JoinSpec& spec, Console& console);

// For a file with no column named `time`: one that holds times by its name and its first rows. Gives nothing
// for a pipe, which cannot be read twice.
std::optional<std::string> guess_time_column(const std::string& operand, const ReadOptions& options);

}  // namespace spillway
