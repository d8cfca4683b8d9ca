#pragma once

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/experiment/bounds.hpp>

namespace spillway {

// How the optimum is found.
FlagGroup bound_flags();
BoundSpec read_bound_spec(const Options& flags);

// 95% or 0.95
double read_share(const std::string& text, std::string_view flag);

}  // namespace spillway
