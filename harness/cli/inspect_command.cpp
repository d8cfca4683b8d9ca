#include <spillway/harness/cli/next_step.hpp>
#include <spillway/harness/formats/open_table.hpp>
#include <spillway/harness/query/join_spec.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Adds --time and --right-time where the user gave none and the files show which columns they must be.
Call with_time_columns(Call call) {
  if (call.settings.has("time") || call.settings.has("rows")) return call;
  const TraceSpec trace = read_join_trace(call);
  std::string left = "time";
  const std::size_t to_guess =
      call.settings.has("right-time") ? 1 : std::min<std::size_t>(call.operands.size(), 2);
  for (std::size_t at = 0; at < to_guess; ++at) {
    const std::string column =
        guess_time_column(list_tables(call.operands[at], trace.read, call.context).front(), trace.read,
                          call.context)
            .value_or("time");
    if (column == left) continue;
    const std::string flag = at == 0 ? "time" : "right-time";
    call.settings.add(flag, left = column);
    call.context.note(message("{}: taking {} as the time; {} says otherwise", call.operands[at],
                              in_quotes(column), setting(flag)));
  }
  return call;
}

Inspection inspect(const Call& call) {
  const Options& flags = call.settings;
  if (flags.has("window") || flags.has("between")) {
    return inspect_join(read_join_spec(call, ""), call.context);
  }
  for (const char* name : {"side", "sides", "lateness"}) {
    if (flags.has(name))
      call.context.note(message("add `window` or `between` to see the sides and the join"));
  }
  TraceSpec trace = read_join_trace(call);
  for (SourceSpec& source : trace.sources) {
    const bool is_named = flags.has("time") || (source.stream > 0 && flags.has("right-time"));
    if (const RoleSlot time = source.roles.slot(role::kTime))
      source.roles.columns[*time].selector.is_optional = !is_named;
  }
  return inspect_tables(trace, flags.has("key"), call.context);
}

Report run_inspect(const Call& typed) {
  const Call call = with_time_columns(typed);
  const Inspection inspection = inspect(call);
  return inspect_report(inspection, suggest_comparison(call, inspection));
}

}  // namespace

Command inspect_command() {
  std::vector<SettingGroup> groups = plain_join_settings();
  for (SettingGroup& group : groups)
    std::erase_if(group.settings,
                  [](const Setting& flag) { return flag.name == "workload" || flag.name == "rejects"; });

  return {.name = "inspect",
          .summary = "Show what was read and, given a key and a window, what the join is like",
          .operands = kJoinOperands,
          .example = "inspect orders.csv payments.csv --key order_id --between 0s,15m",
          .groups = groups + format_flags(),
          .run = run_inspect};
}

}  // namespace spillway
