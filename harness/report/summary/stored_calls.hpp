// Results and sweeps as one list of calls, whose experiments have names of their own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// It points into its file.
struct StoredCall {
  const ResultFile* file;
  std::string experiment;
  const Json* point;  // on its sweep's grid
  Json* result;       // null unless it is done
  Options typed{};    // its flags
  bool has_failed = false;
  std::string error{};
  std::string trace{};  // its experiment, and its place on each axis that changes the input

  // As typed, for one that has no result.
  [[nodiscard]] std::uint64_t seed() const {
    return typed.has("seed") ? parse_count(typed.all("seed").front()).value_or(1) : 1;
  }
};

// Whether an axis of that setting only splits one result into several, as MERGED_AXES on the page.
bool splits_a_result(const std::string& setting_name);

// Files that differ only in their seeds, policies or sizes give one experiment. Throws UserError for the
// result of a command that runs no policy and finds no optimum.
std::vector<StoredCall> stored_calls(std::span<const ResultFile> files);

}  // namespace spillway
