#pragma once

#include <span>
#include <string_view>

#include <spillway/core/join/batch_join.hpp>

namespace spillway {

// Every built-in join policy, in the order in which results list them.
std::span<const JoinPolicyEntry> join_policies();

// Null if there is none of that name.
const JoinPolicyEntry* find_join_policy(std::string_view name);

// The join that sheds nothing, whatever memory it is given. It is the yardstick, so it is not among the
// others.
const JoinPolicyEntry& exact_join();

}  // namespace spillway
