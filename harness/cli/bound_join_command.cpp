#include <spillway/harness/cli/bound_flags.hpp>
#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/report/bound_report.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

void run(const Call& call) {
  const Options& flags = call.flags;
  JoinSpec join = read_join_spec(call, kUsualMemories);
  join.policies = {"exact"};  // none is run, so none should be prepared for
  const BoundJoinSpec spec{read_bound_spec(flags), flags.has("curve"), result_file(call, "schedule"),
                           flags.text("replay")};
  if (spec.is_curve && flags.has("memory"))
    refuse("--curve gives every memory size; leave out it or --memory");
  if (flags.has("schedule") && flags.has("replay")) refuse("give either --schedule or --replay, not both");
  if ((flags.has("schedule") || flags.has("replay")) && join.memories.size() != 1) {
    refuse("a schedule is for one memory size; give exactly one with --memory");
  }
  print(call, bound_report(bound_join(join, spec, call.console)));
}

}  // namespace

Command bound_join_command() {
  FlagGroup optimum = bound_flags();
  optimum.flags.insert(optimum.flags.end(),
                       {{"curve", "", "give the optimum for every memory size"},
                        {"schedule", "FILE", "write when each tuple is dropped, as CSV"},
                        {"replay", "FILE", "solve nothing, but run such a schedule through the operator"}});
  std::vector<FlagGroup> groups = join_flags();
  groups.insert(groups.end(), {memory_flags(kUsualMemories), optimum, output_flags()});
  return {.name = "bound join",
          .summary = "Find the most results that any policy could make",
          .operands = kJoinOperands,
          .example = "bound join orders.csv payments.csv --key order_id --between 0s,15m --curve",
          .groups = groups,
          .run = run};
}

}  // namespace spillway
