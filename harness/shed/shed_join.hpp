#pragma once

#include <cstddef>
#include <string>

#include <spillway/harness/experiment/join_spec.hpp>

namespace spillway {

struct ShedJoinSpec {
  JoinSpec join;  // with one operand, one policy and one memory size, in tuples
  Wanted source;
  std::size_t most_waiting;  // rows, for derived completeness
};

// Writes the joined rows to standard output, and returns a summary.
std::string shed_join(const ShedJoinSpec& spec, Console& console);

}  // namespace spillway
