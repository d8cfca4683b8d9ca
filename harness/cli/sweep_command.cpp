#include <algorithm>
#include <array>
#include <stdexcept>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/sweep/ranks.hpp>
#include <spillway/harness/sweep/sweep.hpp>

namespace spillway {
namespace {

// An experiment's keys are its command's flags, but for those that write files.
std::vector<SweepCommand> sweepable_commands() {
  constexpr std::array<std::string_view, 4> kOutputs{"format", "report", "schedule", "keep"};
  std::vector<SweepCommand> commands;
  for (const Command& command : experiment_commands()) {
    SweepCommand& sweepable = commands.emplace_back(SweepCommand{command.name});
    for (const SettingGroup& group : command.groups) {
      for (const Setting& flag : group.settings) {
        if (std::ranges::find(kOutputs, flag.name) == kOutputs.end()) sweepable.keys.push_back(flag);
      }
    }
  }
  return commands;
}

SweepSpec read_sweep_spec(const Call& call) {
  const Options& flags = call.settings;
  if (call.operands.size() != 1) refuse("sweep takes one experiment file, but got {}", call.operands.size());
  SweepSpec spec;
  spec.out = flags.text("out");
  spec.is_dry_run = flags.has("dry-run");
  if (spec.out.empty() && !spec.is_dry_run)
    refuse("say where the runs are stored with --out DIR, or list them with --dry-run");
  spec.provenance.command = call.command;
  spec.provenance.arguments = call.arguments;

  const std::vector<std::string> parts = split(flags.text("shard", "1/1"), '/');
  const std::uint64_t shard = parts.size() == 2 ? parse_count(parts[0]).value_or(0) : 0;
  spec.shards = parts.size() == 2 ? parse_count(parts[1]).value_or(0) : 0;
  if (shard < 1 || shard > spec.shards || spec.shards > UINT32_MAX)
    refuse("--shard: {} is not I/N with I from 1 to N, such as 2/8", in_quotes(flags.text("shard")));
  spec.shard = shard - 1;
  return spec;
}

void run_sweep_command(const Call& call) {
  const SweepSpec spec = read_sweep_spec(call);
  const Ranks ranks(spec.is_dry_run || call.settings.has("shard"), spec.shard);
  if (!ranks.leads()) return Ranks::serve();
  if (ranks.are_several())
    forbid(call.settings, {"jobs"}, "has no effect under MPI, where each rank does one run at a time");
  const SweepPlan plan = read_experiment_file(call.operands[0], sweepable_commands(), call.context);

  std::vector<std::unique_ptr<Runner>> runners = ranks.others();
  const std::uint64_t jobs =
      call.settings.count("jobs", ranks.are_several() ? 1 : this_machine().cores, 1, 1024);
  for (std::uint64_t job = 0; job < jobs; ++job) runners.insert(runners.begin(), make_local_runner());
  SweepOutcome outcome = run_sweep(plan, spec, runners, call.context);
  if (!spec.is_dry_run && read_format(call) == Format::AsTable)
    outcome.report.text += summary_of_sweep(outcome.report);
  print(call, outcome.report);
  call.context.check();
  if (outcome.failed > 0)
    throw std::runtime_error(count_of(outcome.failed, "run") +
                             " failed; the same call tries only those again");
}

}  // namespace

Command sweep_command() {
  const SettingGroup sweep{"Sweep",
                           {{"out", "DIR", "where runs are stored; those that it holds are not done again"},
                            {"dry-run", "", "list the runs, and do none"},
                            {"jobs", "N", "untimed runs at once (default: one for each core)"},
                            {"shard", "I/N", "do only every Nth run, from the Ith; I counts from 1"}}};
  return {.name = "sweep",
          .summary = "Run a grid of experiments, on one machine or over MPI",
          .operands = "an experiment file, in TOML",
          .example = "sweep docs/examples/sweep.toml --out skew --report skew.html",
          .groups = {sweep, output_flags()},
          .run = &run_sweep_command};
}

}  // namespace spillway
