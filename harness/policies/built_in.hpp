#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/algorithms/control/controller.hpp>
#include <spillway/algorithms/control/dropper.hpp>
#include <spillway/core/aggregate/sampler_entry.hpp>
#include <spillway/core/join/batch_join.hpp>

namespace spillway {

// Each operator takes seconds to compile, so each family has a source. To add a policy, name it in one.
std::vector<JoinPolicyEntry> plain_policies();
std::vector<JoinPolicyEntry> frequency_policies();
std::vector<JoinPolicyEntry> later_policies();
std::vector<JoinPolicyEntry> learned_policies();

template <class... Policies>
std::vector<JoinPolicyEntry> entries_of() {
  return {join_policy_entry<Policies>()...};
}

// Every built-in join policy, in the order in which results list them.
std::span<const JoinPolicyEntry> join_policies();

// Those for three streams or more. Their setup must have links.
std::span<const JoinPolicyEntry> multi_policies();

inline constexpr std::string_view kDefaultJoinPolicy = "adaptive";
inline constexpr std::string_view kArchivePolicy = "archive";

// Null if there is none of that name.
const JoinPolicyEntry* find_join_policy(std::string_view name, std::size_t streams = 2);

// The join that sheds nothing, whatever memory it is given. The others are measured against it, so it is not
// among them.
const JoinPolicyEntry& exact_join();

// Every built-in sampler, in the order in which results list them.
std::span<const SamplerEntry> samplers();
// Of a policy or a sampler, with any parameters: whether it is built in, not the project's own, and does not
// see the future.
bool is_published(std::string_view label);
// For sharing a load among queries. It is here so that a change to that policy rebuilds no experiment.
struct AnswerStatistics;
double babcock_score(const AnswerStatistics& answer, Function function);

struct DropperEntry {
  ControllerInfo info;
  std::unique_ptr<Dropper> (*make)(const JoinConfig&);
};

// The first of each is the plainest.
std::span<const ControllerEntry> controllers();
std::span<const DropperEntry> droppers();

}  // namespace spillway
