#include <algorithm>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {
namespace {

std::span<const JoinPolicyEntry> entries_for(const JoinSpec& spec) {
  return spec.trace.streams > 2 ? multi_policies() : spec.registry.join_policies();
}

const JoinPolicyEntry& entry_for(const JoinSpec& spec, const std::string& label) {
  const std::string name = parse_named_options(label).name;
  if (name == exact_join().info.name) return entry_named(std::span(&exact_join(), 1), label);
  for (const JoinPolicyEntry& entry : spec.registry.join_policies()) {
    if (spec.trace.streams == 2 || entry.info.name != name ||
        find_join_policy(name, spec.trace.streams) != nullptr)
      continue;
    std::vector<std::string> names;
    for (const JoinPolicyEntry& other : multi_policies()) names.emplace_back(other.info.name);
    refuse("{} knows only a left and a right side, and this join has {} streams; choose among {}",
           in_quotes(name), spec.trace.streams, joined(names, ", "));
  }
  return entry_named(entries_for(spec), label);
}

bool is_usual(const JoinPolicyEntry& policy, const JoinSpec& spec) {
  return policy.info.name != kArchivePolicy || spec.objective == Objective::Archive;
}

// It aims at the truth, so against the measured values alone it would only look worse.
bool is_usual(const SamplerEntry& sampler, const AggregateSpec& spec) {
  return sampler.info.name != "trusted" ||
         std::ranges::any_of(spec.queries, [](const QuerySpec& query) { return !query.truths.empty(); });
}

const SamplerEntry& entry_for(const AggregateSpec& spec, const std::string& label) {
  return entry_named(spec.registry.samplers(), label);
}

// Why the policy does not apply, or nothing if it does.
std::string lack_of(const JoinPolicyEntry& policy, const JoinSpec& spec) {
  const AvailableAttributes available = attributes_in(spec);
  if (policy.info.needs_weights && !available.weights)
    return message("it ranks by weight; name a column with `weight`");
  if (policy.info.needs_completeness && !available.completeness)
    return message(
        "it ranks by completeness; name a column with `completeness`, or derive it with `cadence`");
  return {};
}

std::string lack_of(const SamplerEntry& sampler, const AggregateSpec& spec) {
  if (rebuilds_series(sampler.info.design) && !spec.prior_weight.columns.empty())
    return message(
        "it keeps the corners of a series, which carry no weights; choose another, or leave out "
        "`prior-weight`");
  if (!sampler.info.needs_quality || spec.quality.is_given()) return {};
  return message(
      "it ranks by quality, and none is given; add `accuracy`, `confidence`, `completeness`, `cadence` or "
      "`quality`");
}

template <class Spec>
void check_names(const Spec& spec) {
  for (const std::string& label : spec.policies) {
    if (const std::string lack = lack_of(entry_for(spec, label), spec); !lack.empty())
      refuse("`policies` {}: {}", label, lack);
  }
}

template <class Spec, class Entry, class TryOut>
std::vector<Choice<Entry>> choose_all(const Spec& spec, std::span<const Entry> entries, const TimeAxis& axis,
                                      TryOut try_out) {
  check_names(spec);
  std::vector<std::string> labels = spec.policies;
  for (const Entry& entry : entries) {
    if (spec.policies.empty() && is_usual(entry, spec) && lack_of(entry, spec).empty())
      labels.emplace_back(entry.info.name);
  }
  std::vector<Choice<Entry>> choices;
  for (const std::string& label : labels) {
    if (std::ranges::find(choices, label, &Choice<Entry>::label) != choices.end()) continue;
    const Entry& entry = entry_for(spec, label);
    choices.push_back(choose(label, entry, axis, [&](const Parameters& parameters) {
      if (!entry.is_interpreted) try_out(entry, parameters);
    }));
  }
  return choices;
}

}  // namespace

void check_policy_names(const JoinSpec& spec) { check_names(spec); }
void check_policy_names(const AggregateSpec& spec) { check_names(spec); }

std::vector<PolicyChoice> choose_policies(const JoinSpec& spec, const TimeAxis& axis) {
  const std::optional<StreamLinks> links = spec.window.links_on(axis);
  return choose_all(
      spec, entries_for(spec), axis, [&](const JoinPolicyEntry& entry, const Parameters& parameters) {
        const KeyCounts no_events;
        entry.make({{.interval = {}, .memory = 1}, parameters, &no_events, links ? &*links : nullptr});
      });
}

std::vector<SamplerChoice> choose_samplers(const AggregateSpec& spec, const TimeAxis& axis) {
  return choose_all(
      spec, spec.registry.samplers(), axis, [&](const SamplerEntry& entry, const Parameters& parameters) {
        for (const QuerySpec& query : spec.queries) {
          const Windows windows = windows_on(axis, query.windows, spec.trace.read.calendar.zone);
          entry.make(setup_of(spec, query, windows, 1, spec.seed, parameters));
        }
      });
}

}  // namespace spillway
