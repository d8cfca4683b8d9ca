#include <spillway/harness/cli/deployment.hpp>
#include <spillway/harness/cli/typed_flags.hpp>
#include <spillway/harness/formats/open_table.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

struct ShedCall {
  std::string name;
  std::vector<SettingGroup> groups;
  std::string limit;       // its flag and value
  std::string lateness{};  // that the input needs to be put in order
  std::string where{};     // it is deployed, if that is not on the input itself
  std::string aim{};
};

void add_command(Opening& opening, const Call& call, const ShedCall& shed) {
  if (call.registry.is_interpreted(opening.policy)) {
    opening.sentences.push_back(fmt::format("It is written in Python, where {} deploys it.",
                                            shed.name == "join" ? "BoundedJoin" : "StreamSampler"));
    return;
  }
  Options flags = call.settings;
  for (const char* name : {"rows", "fill"}) {
    if (!flags.has(name)) continue;
    opening.sentences.push_back(
        fmt::format("The filter cannot deploy it, since --{} {}.", name, why_not_live(name)));
    return;
  }
  for (const char* name :
       {"memory", "budget", "load", "warm-up", "workload", "tolerance", "answers", "threads", "truth"})
    flags.remove(name);
  // The filter writes either a join's rows or its aggregate.
  if (flags.has("function") || flags.has("value")) flags.remove("outer");
  std::string where = shed.where;
  bool takes_input = where.empty();
  const bool was_sorted = !shed.lateness.empty() && !flags.has("lateness");
  // Rows that wait count towards a budget, which was found without them.
  if (was_sorted && call.settings.has("budget")) {
    where += ", on rows that come in time order";
    takes_input = false;
  } else if (was_sorted) {
    flags.add("lateness", shed.lateness);
    where += ", holding further rows to put them in order";
  }
  if (takes_input && call.settings.has("workload")) {
    opening.command = fmt::format("spillway generate {}{} | ", shell_word(call.settings.text("workload")),
                                  flags.has("seed") ? " --seed " + shell_word(flags.text("seed")) : "");
    const std::size_t streams = streams_of(parse_named_options(call.settings.text("workload")).options);
    if (streams > 2) flags.add("sides", std::string("0,1,2,3,4,5,6,7", 2 * streams - 1));
  }
  // Two inputs cannot both be standard input, so their names stay, to be replaced by the caller's own.
  std::string inputs;
  for (const std::string& operand : call.operands) {
    const bool is_file = operand != "-" && !is_given(operand, call.tables.get());
    if (call.operands.size() > 1 || (takes_input && is_file)) inputs += " " + shell_word(operand);
  }
  opening.command += fmt::format("spillway shed {}{}{} --policy {} {}", shed.name, inputs,
                                 typed_flags(flags, shed.groups), shell_word(opening.policy), shed.limit);
  opening.sentences.push_back(
      fmt::format("This command deploys {}{}{}:", printable(opening.policy), shed.aim, where));
}

std::string lateness_to_sort(Age most_behind, const TimeAxis& axis) {
  return most_behind == 0 ? "" : axis.format_duration(most_behind);
}

std::string typed_size(std::size_t memory, const JoinRules& rules) {
  const auto bytes = static_cast<double>(memory);
  if (!rules.limits_bytes()) return std::to_string(memory);
  std::string size = round_up_bytes(bytes) == bytes ? format_bytes(bytes) : fmt::format("{}B", memory);
  std::erase(size, ' ');
  return size;
}

}  // namespace

void add_shed_command(Opening& opening, const Call& call, const Comparison& comparison) {
  if (opening.policy.empty()) return;
  const JoinRules& rules = comparison.join.rules;
  const Advice& advice = comparison.advice.front();
  const std::size_t partitions = comparison.spec.partitions;
  ShedCall shed{"join", shed_join_settings(),
                (rules.limit_on == LimitOn::Footprint ? "--budget " : "--memory ") +
                    typed_size(even_share(advice.memory, partitions, 0), rules),
                lateness_to_sort(comparison.most_behind, comparison.join.axis)};
  if (comparison.spec.target_recalls.size() > 1)
    shed.aim = " for " + format_target(advice.target.value_or(1));
  if (partitions > 1) shed.where += fmt::format(", in each of the {} partitions", partitions);
  add_command(opening, call, shed);
}

void add_shed_command(Opening& opening, const Call& call, const Trace& aggregated) {
  if (opening.policy.empty()) return;
  add_command(opening, call,
              {"aggregate", shed_aggregate_settings(), fmt::format("--load {:.15g}", opening.level),
               lateness_to_sort(aggregated.most_behind, aggregated.axis)});
}

}  // namespace spillway
