#include <algorithm>

#include <nlohmann/json.hpp>

#include <spillway/core/plugin_interface.hpp>
#include <spillway/harness/check/check.hpp>
#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// A join policy and a sampler may have one name.
std::vector<PropertyOutcome> check_label(const std::string& label, const PolicyRegistry& registry,
                                         const CheckSpec& spec, Context& context) {
  const std::string name = parse_named_options(label).name;
  const auto is_it = [&](const auto& entry) { return entry.info.name == name; };
  const bool is_sampler = std::ranges::any_of(registry.samplers(), is_it);
  const auto untried = [](const Parameters& /*parameters*/) {};
  std::vector<PropertyOutcome> outcomes;
  for (const PluginHooks& own : registry.hooks()) {
    if (own.policy == name)
      outcomes.push_back({label, "no mistyped hook", joined(explain_mistyped(own), "; ")});
  }
  if (!is_sampler || std::ranges::any_of(registry.join_policies(), is_it)) {
    const PolicyChoice policy = choose(label, entry_named(registry.join_policies(), label), {}, untried);
    std::ranges::move(check_policy(policy, spec, context), std::back_inserter(outcomes));
  }
  if (is_sampler) {
    const SamplerChoice sampler = choose(label, entry_named(registry.samplers(), label), {}, untried);
    std::ranges::move(check_sampler(sampler, spec, context), std::back_inserter(outcomes));
  }
  return outcomes;
}

std::string call_that_shows(const PropertyOutcome& outcome, const Call& call) {
  if (outcome.command.empty()) return "";
  std::string text =
      fmt::format("spillway {} trace.csv --policies {}", outcome.command, shell_word(outcome.policy));
  for (const std::string& path : call.operands) text += " --plugin " + shell_word(path);
  for (const std::string& name : outcome.settings.names())
    text += fmt::format(" {} {}", as_flag(name), outcome.settings.text(name));
  return text;
}

// A misspelt hook is only a function like any other, so its author must miss it here.
std::string hooks_found(std::span<const PropertyOutcome> outcomes, const PolicyRegistry& registry) {
  std::string text;
  for (const PluginHooks& own : registry.hooks()) {
    const auto is_its = [&](const PropertyOutcome& outcome) {
      return parse_named_options(outcome.policy).name == own.policy;
    };
    if (std::ranges::any_of(outcomes, is_its))
      text += fmt::format("Hooks found in {}: {}. A misspelt one would be missing.\n", own.policy,
                          joined(hooks_in(own, HookState::Found), ", "));
  }
  return text.empty() ? "" : "\n" + text;
}

Report check_report(std::span<const PropertyOutcome> outcomes, const Call& call) {
  Report report{"", std::make_shared<Json>(), "properties"};
  Table table({"policy", "property", ""}, 3);
  std::string faults;
  for (const PropertyOutcome& outcome : outcomes) {
    const std::string command = call_that_shows(outcome, call);
    table.add({outcome.policy, outcome.property,
               outcome.fault.empty()       ? "holds"
               : outcome.lacked_by.empty() ? "FAILS"
                                           : fmt::format("no, as for {}", outcome.lacked_by)});
    Json& json = (*report.json)["properties"].emplace_back();
    json["policy"] = outcome.policy;
    json["property"] = outcome.property;
    json["required"] = outcome.lacked_by.empty();
    json["holds"] = outcome.fault.empty();
    for (const auto& [name, text] :
         {std::pair{"fault", outcome.fault}, {"trace", outcome.trace}, {"command", command}})
      json[name] = text.empty() ? Json() : Json(text);
    if (outcome.fault.empty()) continue;
    faults +=
        "\n" + printable(fmt::format("{}, {}: {}.", outcome.policy, outcome.property, outcome.fault)) + "\n";
    if (!command.empty())
      faults += fmt::format("It happens on this trace.csv, with these settings:\n{}{}\n", outcome.trace,
                            printable(command));
  }
  report.text = table.text() + hooks_found(outcomes, call.registry) + faults;
  return report;
}

void run_check(const Call& call) {
  constexpr std::uint64_t kUsualCases = 200;
  const CheckSpec spec{call.settings.count("cases", kUsualCases, 1, 1'000'000),
                       call.settings.count("seed", 1)};
  Call own = call;
  own.registry = PolicyRegistry(call.operands);
  std::vector<std::string> labels = call.settings.list("policies");
  for (const PluginHooks& hooks : own.registry.hooks()) {
    if (!call.settings.has("policies") && std::ranges::find(labels, hooks.policy) == labels.end())
      labels.emplace_back(hooks.policy);
  }
  if (labels.empty()) refuse("check needs a plug-in, as in spillway check mine.so, or built-in `policies`");
  std::vector<PropertyOutcome> outcomes;
  for (const std::string& label : labels)
    std::ranges::move(check_label(label, own.registry, spec, call.context), std::back_inserter(outcomes));
  const auto failed = std::ranges::count_if(outcomes, [](const PropertyOutcome& outcome) {
    return !outcome.fault.empty() && outcome.lacked_by.empty();
  });
  print_then_fail(own, check_report(outcomes, own),
                  failed == 0 ? "" : fmt::format("{} of {} checks failed", failed, outcomes.size()));
}

}  // namespace

Command check_command() {
  const SettingGroup checking{
      "Checking",
      {{"policies", "A[,B]", "only these, with any parameters (default: all of the plug-ins')"},
       {"cases", "N", "random traces for each property (default 200)"},
       {"seed", "N", "for those traces (default 1)"}}};
  return {.name = "check",
          .summary = "Test a plug-in's policies for what every built-in one does",
          .operands = "one or more plug-ins",
          .example = "check least_matched.so",
          .groups = {checking, format_flags()},
          .run = &run_check};
}

}  // namespace spillway
