#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/cli/next_step.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Adds --time and --right-time where the user gave none and the files show which columns they must be.
Call with_time_columns(Call call) {
  if (call.flags.has("time") || call.flags.has("rows")) return call;
  const TraceSpec trace = read_trace_spec(call);
  std::string left = "time";
  const std::size_t to_guess = call.flags.has("right-time") ? 1 : call.operands.size();
  for (std::size_t at = 0; at < to_guess; ++at) {
    const std::string column = guess_time_column(call.operands[at], trace.read).value_or("time");
    if (column == left) continue;
    const std::string flag = at == 0 ? "time" : "right-time";
    call.flags.add(flag, left = column);
    call.console.note(fmt::format("{}: taking {} as the time; --{} says otherwise", call.operands[at],
                                  in_quotes(column), flag));
  }
  return call;
}

Inspection inspect(const Call& call) {
  const Options& flags = call.flags;
  if (flags.has("window") || flags.has("between")) {
    return inspect_join(read_join_spec(call, ""), call.console);
  }
  for (const char* name : {"key", "side", "sides", "lateness"}) {
    if (flags.has(name)) call.console.note("add --window or --between to see the keys and the join");
  }
  TraceSpec trace = read_trace_spec(call);
  trace.columns[Side::Left].time.is_optional = !flags.has("time");
  trace.columns[Side::Right].time.is_optional = !flags.has("time") && !flags.has("right-time");
  return inspect_tables(trace, call.console);
}

void run(const Call& typed) {
  const Call call = with_time_columns(typed);
  const Inspection inspection = inspect(call);
  print(call, inspect_report(inspection, suggest_comparison(call, inspection)));
}

}  // namespace

Command inspect_command() {
  std::vector<FlagGroup> groups = join_flags();
  std::erase_if(groups.front().flags, [](const Flag& flag) { return flag.name == "workload"; });
  groups.push_back(format_flags());
  return {.name = "inspect",
          .summary = "Show what was read and, given a key and a window, what the join is like",
          .operands = kJoinOperands,
          .example = "inspect orders.csv payments.csv --key order_id --between 0s,15m",
          .groups = groups,
          .run = run};
}

}  // namespace spillway
