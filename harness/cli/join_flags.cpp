#include <algorithm>

#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/cli/read_flags.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

FlagGroup column_flags() {
  return {"Columns",
          {{"time", "COL[,COL]", "the time, or a date and a time of day (default time)"},
           {"key", "COL[,COL]", "the join key, compared as text (default key)"},
           {"right-time", "COL[,COL]", "where the right file differs"},
           {"right-key", "COL[,COL]", "where the right file differs"},
           {"weight", "COL", "each tuple's weight; a result's importance is the smaller of its two"},
           {"right-weight", "COL", "where the right file differs"},
           {"class", "COL[,COL]", "what else may tell which tuples will match; adaptive learns from it"},
           {"right-class", "COL[,COL]", "where the right file differs"},
           {"side", "COL", "in a single file, the column that gives the side (default side)"},
           {"sides", "A,B",
            "its left and right values; other rows are skipped (default left,right or R,S or 0,1)"}}};
}

FlagGroup completeness_flags() {
  return {"Completeness",
          {{"completeness", "COL",
            "each tuple's completeness, from 0 to 1; adds integrity and the policies that use it"},
           {"right-completeness", "COL", "where the right file differs"},
           {"cadence", "D", "or derive it from the gaps, given that each source should report every D"},
           {"source", "COL[,COL]", "what reports at that cadence (default: the key)"},
           {"right-source", "COL[,COL]", "where the right file differs"},
           {"quality-window", "N", "how many tuples of a source share one completeness (default 8)"}}};
}

WindowSpec read_window(const Options& flags) {
  if (flags.has("window") == flags.has("between")) {
    refuse(
        "say which events match with one of --window W (less than W apart) and --between L,U (right - left "
        "time)");
  }
  if (const std::optional<Duration> window = read_length(flags, "window")) {
    if (window->billionths == 0) refuse("--window 0 matches nothing; for equal times use --between 0,0");
    Duration lower = *window;
    lower.billionths = -lower.billionths;
    return {lower, *window, true};
  }
  const std::vector<std::string> bounds = flags.list("between");
  if (bounds.size() != 2) refuse("--between takes two bounds, as in --between -1h,1h or --between 0,100");
  WindowSpec window{parse_duration(bounds[0], "--between"), parse_duration(bounds[1], "--between")};
  if (window.lower.billionths != 0 && window.upper.billionths != 0 &&
      window.lower.has_unit != window.upper.has_unit) {
    refuse("--between {}: only one bound has a unit; give one to both", in_quotes(flags.text("between")));
  }
  if (window.lower.billionths > window.upper.billionths) {
    refuse("--between {}: the lower bound is above the upper; swap them", in_quotes(flags.text("between")));
  }
  return window;
}

void read_completeness_columns(const Options& flags, TraceColumns& left, TraceColumns& right) {
  if (flags.has("completeness")) {
    if (flags.has("cadence"))
      refuse("--completeness reads completeness and --cadence derives it; give only one");
    const std::string column = flags.text("completeness");
    left.numbers.push_back({{{column}, "--completeness"}, kJoinCompletenessRule});
    right.numbers.push_back(
        {{{flags.text("right-completeness", column)}, "--completeness or --right-completeness"},
         kJoinCompletenessRule});
  } else {
    forbid(flags, {"right-completeness"}, "needs --completeness too");
  }
  if (!flags.has("cadence"))
    forbid(flags, {"source", "right-source", "quality-window"}, "needs --cadence too");
  if (flags.has("source")) {
    left.labels = {wanted_by(flags, "source", {})};
    right.labels = {
        wanted_by(flags, "right-source", {left.labels.front().columns, "--source or --right-source"})};
  } else {
    forbid(flags, {"right-source"}, "needs --source too");
  }
}

std::optional<Cadence> read_cadence(const Options& flags) {
  constexpr std::uint64_t kMostQualityWindow = 1'000'000'000;
  const std::optional<Duration> period = read_length(flags, "cadence");
  if (!period) return std::nullopt;
  if (period->billionths == 0)
    refuse("--cadence is zero; give the planned time between a source's reports, such as 3h");
  return Cadence{*period, flags.count("quality-window", kUsualQualityWindow, 1, kMostQualityWindow)};
}

void read_columns(const Options& flags, TraceSpec& trace) {
  TraceColumns& left = trace.columns[Side::Left];
  TraceColumns& right = trace.columns[Side::Right];
  left.time = wanted_by(flags, "time", left.time);
  left.key = wanted_by(flags, "key", left.key);
  right.time = wanted_by(flags, "right-time", {left.time.columns, "--time or --right-time"});
  right.key = wanted_by(flags, "right-key", {left.key.columns, "--key or --right-key"});
  require_same_width(left.key, right.key);
  if (flags.has("weight")) {
    left.numbers = {{{{flags.text("weight")}, "--weight"}}};
    right.numbers = {{{{flags.text("right-weight", flags.text("weight"))}, "--weight or --right-weight"}}};
  } else {
    forbid(flags, {"right-weight"}, "needs --weight too");
  }
  read_completeness_columns(flags, left, right);
  if (flags.has("side")) trace.side = {{flags.text("side")}, "--side"};
  trace.sides = flags.list("sides");
  if (flags.has("sides") && (trace.sides.size() != 2 || trace.sides[0] == trace.sides[1])) {
    refuse("--sides takes two different values, the left and the right, as in --sides JFK,LGA");
  }
}

void check_operands(const Call& call) {
  const Options& flags = call.flags;
  const std::vector<std::string>& operands = call.operands;
  if (flags.has("workload")) {
    if (!operands.empty()) refuse("give either files or --workload, not both");
    for (const FlagGroup& group : {column_flags(), table_flags()}) {
      for (const Flag& flag : group.flags) forbid(flags, {flag.name}, "is for files, not for --workload");
    }
    return forbid(
        flags,
        {"time-format", "zone", "lateness", "completeness", "right-completeness", "source", "right-source"},
        "is for files, not for --workload");
  }
  if (operands.empty() || operands.size() > 2) {
    refuse("{} takes LEFT RIGHT, one file with a side column, or --workload, but got {}{}", call.command,
           count_of(operands.size(), "file"), operands.empty() ? "" : "; put a glob in quotes");
  }
  if (std::ranges::count(operands, "-") == 2)
    refuse("standard input can be only one side; or give it alone, with --side");
  if (operands.size() == 1)
    forbid(flags,
           {"right-time", "right-key", "right-weight", "right-completeness", "right-source", "right-class"},
           "is for a second file");
  if (operands.size() == 2) forbid(flags, {"side", "sides"}, "is for one file that holds both sides");
}

}  // namespace

std::vector<FlagGroup> join_flags() {
  const FlagGroup join{
      "Join",
      {{"window", "W", "match events less than W apart: 90s, 1h or, for numeric times, 100"},
       {"between", "L,U", "match when L <= right time - left time <= U: -1h,1h"},
       {"rows", "", "an event's time is its position in its own stream"},
       {"step", "tuple|tick",
        "apply the memory limit after each event (default), or after each distinct time"},
       {"split", "shared|even", "one pool of memory (default), or half for each side"},
       {"warm-up", "D", "do not count the results of the trace's first D"},
       {"workload", "KIND[:NAME=VALUE]", "generate the trace rather than read it; see spillway list"},
       {"seed", "N", "for every random choice (default 1)"},
       {"threads", "N", "for reading, comparing and solving (default: every core)"}}};
  return {join, column_flags(), completeness_flags(), table_flags(), time_flags()};
}

FlagGroup memory_flags(std::string_view default_memory) {
  return {"Shedding",
          {{"memory", "M[,M]",
            fmt::format("tuples, shares of the exact join's peak, or bytes (default {})", default_memory)},
           {"row-bytes", "N", "what one tuple takes, so that memory can be given and shown in bytes"}}};
}

FlagGroup shedding_flags(std::string_view default_memory) {
  FlagGroup group = memory_flags(default_memory);
  group.flags.push_back({"policies", "A[,B]", "see spillway list (default: all that apply)"});
  group.flags.push_back(plugin_flag());
  group.flags.push_back({"partitions", "N", "split the keys by hash, and the memory evenly (default 1)"});
  return group;
}

TraceSpec read_trace_spec(const Call& call) {
  const Options& flags = call.flags;
  check_operands(call);
  TraceSpec trace{.operands = call.operands,
                  .by_rows = flags.has("rows"),
                  .lateness = read_length(flags, "lateness"),
                  .read = read_options(flags)};
  read_columns(flags, trace);
  if (flags.has("time-unit")) trace.time_unit = parse_time_unit(flags.text("time-unit"));
  if (trace.by_rows)
    forbid(flags, {"time", "right-time", "time-unit", "time-format", "lateness"},
           "has no effect with --rows");
  if (trace.by_rows) forbid(flags, {"cadence"}, "finds gaps in the times, which --rows does not read");
  return trace;
}

JoinSpec read_join_spec(const Call& call, std::string_view default_memory) {
  const Options& flags = call.flags;
  JoinSpec spec{
      .trace = read_trace_spec(call),
      .window = read_window(flags),
      .step = flags.choice<StepRule>("step", {{"tuple", StepRule::Tuple}, {"tick", StepRule::Tick}}),
      .split = flags.choice<Split>("split", {{"shared", Split::Shared}, {"even", Split::Even}}),
      .warm_up = read_length(flags, "warm-up"),
      .row_bytes = flags.count("row-bytes", 0, 1, kMostTupleBytes),
      .policies = flags.list("policies"),
      .seed = flags.count("seed", 1),
      .has_completeness = flags.has("completeness") || flags.has("cadence"),
      .cadence = read_cadence(flags)};
  spec.registry = call.registry;
  if (!flags.has("class")) forbid(flags, {"right-class"}, "needs --class too");
  spec.classes[Side::Left] = wanted_by(flags, "class", {});
  spec.classes[Side::Right] =
      wanted_by(flags, "right-class", {flags.list("class"), "--class or --right-class"});
  if (flags.has("workload")) spec.workload = parse_named_options(flags.text("workload"));
  const auto& [lower, upper, is_open] = spec.window;
  spec.trace.window = upper.billionths != 0 ? upper : lower;
  if (lower.billionths == 0 && upper.billionths == 0)
    spec.trace.window.has_unit = lower.has_unit || upper.has_unit;
  if (spec.trace.by_rows && spec.trace.window.has_unit) {
    refuse("with --rows the window counts rows, so {} cannot have a unit", spec.trace.window.origin);
  }
  for (const std::string& size : flags.list("memory", default_memory)) {
    spec.memories.push_back(parse_memory_size(size, spec.row_bytes));
  }
  return spec;
}

}  // namespace spillway
