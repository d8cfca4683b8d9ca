#include <algorithm>

#include <spillway/harness/experiment/policy_choice.hpp>
#include <spillway/harness/experiment/policy_parameters.hpp>
#include <spillway/harness/policies/join_policies.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const JoinPolicyEntry& entry_for(const PolicyRegistry& registry, const NamedOptions& named) {
  return entry_named(
      named.name == exact_join().info.name ? std::span(&exact_join(), 1) : registry.join_policies(), named);
}

PolicyChoice choose(const PolicyRegistry& registry, const std::string& label, const TimeAxis& axis) {
  const NamedOptions named = parse_named_options(label);
  const JoinPolicyEntry& entry = entry_for(registry, named);
  PolicyChoice choice{label, &entry, read_parameters(entry.info.parameters, named.options, axis), registry};
  // Only the policy knows which values it can take.
  const KeyCounts no_events;
  try {
    choice.entry->make({{.interval = {}, .memory = 1}, choice.parameters, &no_events});
  } catch (const std::invalid_argument& error) {
    refuse("--policies {}: {}", in_quotes(label), error.what());
  }
  return choice;
}

// Why the policy does not apply, or nothing if it does.
std::string_view lack_of(const JoinPolicyInfo& policy, Carried carried) {
  if (policy.needs_weights && !carried.weights) return "it ranks by weight; name a column with --weight";
  if (policy.needs_completeness && !carried.completeness)
    return "it ranks by completeness; name a column with --completeness, or derive it with --cadence";
  return {};
}

}  // namespace

void check_policy_names(const JoinSpec& spec) {
  for (const std::string& label : spec.policies) entry_for(spec.registry, parse_named_options(label));
}

std::vector<PolicyChoice> choose_policies(const JoinSpec& spec, const TimeAxis& axis, Carried carried) {
  std::vector<PolicyChoice> choices;
  for (const std::string& label : spec.policies) {
    if (std::ranges::find(choices, label, &PolicyChoice::label) != choices.end()) continue;
    choices.push_back(choose(spec.registry, label, axis));
    const std::string_view lack = lack_of(choices.back().entry->info, carried);
    if (!lack.empty()) refuse("--policies {}: {}", label, lack);
  }
  if (!spec.policies.empty()) return choices;
  for (const JoinPolicyEntry& entry : spec.registry.join_policies()) {
    if (lack_of(entry.info, carried).empty())
      choices.push_back(choose(spec.registry, std::string(entry.info.name), axis));
  }
  return choices;
}

}  // namespace spillway
