#pragma once

#include <span>
#include <string>
#include <vector>

#include <spillway/harness/experiment/join_job.hpp>

namespace spillway {

// Throws UserError for an unknown policy or parameter. It needs no trace, so it can fail early.
void check_policy_names(std::span<const std::string> labels);

// What a trace's tuples carry, beside a time and a key.
struct Carried {
  bool weights = false;
  bool completeness = false;
};

// With no labels, every policy that applies.
std::vector<PolicyChoice> choose_policies(std::span<const std::string> labels, const TimeAxis& axis,
                                          Carried carried);

}  // namespace spillway
