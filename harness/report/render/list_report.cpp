#include <nlohmann/json.hpp>

#include <spillway/core/plugin_interface.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

template <class Info>
Json describe(const Info& info, const char* operator_name, bool sees_future, Table& table) {
  table.add(
      {std::string(info.name), fmt::format("{}{}", info.summary, sees_future ? " (sees the future)" : "")});
  Json parameters = Json::array();
  for (const ParameterInfo& parameter : info.parameters) {
    const char* kind = parameter.kind == ParameterKind::Duration ? "DURATION" : "NUMBER";
    table.add({"", fmt::format("  :{}={}  {}", parameter.name, kind, parameter.meaning)});
    parameters.push_back({{"name", parameter.name}, {"meaning", parameter.meaning}});
  }
  return {{"name", info.name},
          {"operator", operator_name},
          {"summary", info.summary},
          {"sees_future", sees_future},
          {"parameters", parameters}};
}

// To the policy that was last described, if it is a plug-in's.
void add_hooks(const PolicyRegistry& registry, bool is_sampler, Json& policy, Table& table) {
  for (const PluginHooks& own : registry.hooks()) {
    if (own.is_sampler != is_sampler || policy["name"] != own.policy) continue;
    for (const auto& [state, name, words] :
         {std::tuple{HookState::Found, "hooks", "hooks found"},
          {HookState::Mistyped, "mistyped_hooks", "mistyped, and so never called"}}) {
      const std::vector<std::string> names = hooks_in(own, state);
      policy[name] = names;
      if (!names.empty()) table.add({"", fmt::format("  {}: {}", words, joined(names, ", "))});
    }
  }
}

}  // namespace

Report list_report(const PolicyRegistry& registry) {
  Json json{{"policies", Json::array()}, {"workloads", Json::array()}};
  Table policies({"name", "what it does"}, 2);
  for (const JoinPolicyEntry& entry : registry.join_policies())
    add_hooks(registry, false,
              json["policies"].emplace_back(describe(entry.info, "join", entry.info.sees_future, policies)),
              policies);
  Table multi({"name", "what it does"}, 2);
  for (const JoinPolicyEntry& entry : multi_policies())
    json["multi_policies"].push_back(describe(entry.info, "join", false, multi));
  Table sampling({"name", "what it does"}, 2);
  for (const SamplerEntry& entry : registry.samplers())
    add_hooks(registry, true,
              json["policies"].emplace_back(describe(entry.info, "aggregate", false, sampling)), sampling);
  Table controlling({"name", "what it does"}, 2);
  for (const ControllerEntry& entry : controllers())
    json["controllers"].push_back(describe(entry.info, "any", false, controlling));
  Table generators({"name", "what it makes"}, 2);
  for (const Workload& workload : all_workloads()) {
    generators.add({std::string(workload.name), std::string(workload.summary)});
    Json parameters = Json::array();
    for (const WorkloadParameter& parameter : workload.parameters) {
      generators.add(
          {"", fmt::format("  :{}={}  {}", parameter.name, parameter.otherwise, parameter.meaning)});
      parameters.push_back(
          {{"name", parameter.name}, {"default", parameter.otherwise}, {"meaning", parameter.meaning}});
    }
    json["workloads"].push_back(
        {{"name", workload.name}, {"summary", workload.summary}, {"parameters", parameters}});
  }
  return {message("Join policies, for `policies` fifo,ttl:left=20m:right=5m\n") + policies.text() +
              "\nJoin policies for three streams or more\n" + multi.text() +
              message("\nSamplers, for compare aggregate `policies` uniform,balanced\n") + sampling.text() +
              message("\nControllers, for bench `offered-load` 2 `controller` codel,feedback\n") +
              controlling.text() +
              message("\nWorkloads, for generate and `workload` zipf:events=1M:skew=1.2\n") +
              generators.text(),
          std::make_shared<Json>(std::move(json)), "policies"};
}

}  // namespace spillway
