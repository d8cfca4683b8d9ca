#pragma once

#include <vector>

#include <spillway/harness/experiment/join_spec.hpp>

namespace spillway {

// Throws UserError for an unknown policy or parameter. It needs no trace, so it can fail early.
void check_policy_names(const JoinSpec& spec);

// What a trace's tuples carry, beside a time and a key.
struct Carried {
  bool weights = false;
  bool completeness = false;
};

// The specification's policies, built in or from its plug-ins. If it names none, every one that applies.
std::vector<PolicyChoice> choose_policies(const JoinSpec& spec, const TimeAxis& axis, Carried carried);

}  // namespace spillway
