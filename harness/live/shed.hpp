// The live filter.
#pragma once

#include <string>

#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

// Each returns a message that sums up the run. When cancelled, it writes what it has decided and returns.

// Writes the joined rows.
std::string shed_join(const ShedJoinSpec& spec, Output& output, Context& context);
// Writes the kept rows or the answers.
std::string shed_aggregate(ShedAggregateSpec spec, Output& output, Context& context);

}  // namespace spillway
