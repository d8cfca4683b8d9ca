#pragma once

#include <string>
#include <vector>

#include <spillway/harness/sweep/experiment_file.hpp>

namespace spillway {

// A hash of this program's own file.
std::string build_hash();

// The sizes and times of an input's files, which show cheaply that it has changed.
std::string stamp_of_input(const SweepPlan& plan, const std::string& input);

// For each run, a hash of its arguments, the content of its inputs and plug-ins, and the build.
std::vector<std::string> name_runs(const SweepPlan& plan);

}  // namespace spillway
