#include <stdexcept>

#include <malloc.h>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/cli/terminal.hpp>
#include <spillway/harness/live/shed.hpp>
#include <spillway/harness/report/diff/result_diff.hpp>
#include <spillway/harness/report/render/reports.hpp>

namespace spillway {
namespace {

// glibc would otherwise raise this as tables grow, and then keep the room of those that they have outgrown.
void return_large_blocks() {
#ifdef M_MMAP_THRESHOLD
  mallopt(M_MMAP_THRESHOLD, 256 << 10);
#endif
}

void run_shed_join(const Call& call) {
  return_large_blocks();
  Output output;
  tell_user(shed_join(read_shed_join_spec(call), output, call.context));
}

void run_shed_aggregate(const Call& call) {
  return_large_blocks();
  Output output;
  tell_user(shed_aggregate(read_shed_aggregate_spec(call, call.context), output, call.context));
}

void run_diff(const Call& call) {
  if (call.operands.size() != 2) refuse("diff takes two results: OLD.json NEW.json");
  if (call.operands[0] == "-" && call.operands[1] == "-")
    refuse("only one of the two results can come from standard input");
  std::optional<double> fail_on;
  if (call.settings.has("fail-on")) fail_on = call.settings.number("fail-on", 0, 0, 1);

  const ResultFile before = read_result_file(call.operands[0], call.context);
  const ResultFile after = read_result_file(call.operands[1], call.context);
  const ResultDiff result = diff_results(before, after, fail_on, call.context);
  print_then_fail(call, diff_report(result), result.failure());
}

Report run_list(const Call& call) { return list_report(call.registry); }
Report run_topology(const Call& call) {
  return topology_report(Topology::of_this_process(read_cpu_choice(call.settings)));
}

}  // namespace

std::vector<Command> all_commands() {
  const SettingGroup checking{"Checking",
                              {{"fail-on", "P%",
                                "exit with 1 if quality is worse by more than this, speed significantly so, "
                                "or a run vanished or failed"}}};
  const std::vector<Command> others{
      {"shed join", "Join live streams in bounded memory, and write the joined rows",
       "one file or pipe with all sides, or one for each (default: standard input)",
       "shed join --window 1h --memory 1000 < events.csv", shed_join_settings(), &run_shed_join},
      {"shed aggregate", "Thin out a live stream, and write the kept rows with their weights",
       "files or pipes (default: standard input)",
       "shed aggregate --value temp --group origin --every 1d --load 5 < weather.csv",
       shed_aggregate_settings(), &run_shed_aggregate},
      sweep_command()};
  const std::vector<Command> rest{
      {"diff", "Show how quality and speed changed between two results",
       "OLD.json NEW.json, as written with --format json, or two sweeps' folders",
       "diff old.json new.json --fail-on 5%", std::vector{checking, format_flags()}, &run_diff},
      inspect_command(),
      generate_command(),
      check_command(),
      {"list", "Name the policies, controllers and workloads, with their parameters", "", "list",
       std::vector{SettingGroup{"Plug-ins", {plugin_setting()}}, format_flags()}, &run_list},
      {"topology", "Show the CPUs open to this process, in the order in which bench uses them", "",
       "topology --placement spread", std::vector{placement_settings(), format_flags()}, &run_topology}};
  std::vector<Command> commands = experiment_commands();
  for (const std::vector<Command>& more : {others, paper_commands(), rest})
    commands.insert(commands.end(), more.begin(), more.end());
  return commands;
}

}  // namespace spillway
