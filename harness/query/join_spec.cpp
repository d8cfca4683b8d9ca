#include <algorithm>
#include <array>
#include <set>

#include <spillway/harness/query/join_spec.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

SettingGroup column_settings() {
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
           {"sides", "A,B[,C]",
            "its left and right values, or up to 8 streams; other rows are skipped (default left,right or "
            "R,S or 0,1)"}}};
}

SettingGroup completeness_settings() {
  return {"Completeness",
          {{"completeness", "COL",
            "each tuple's completeness, from 0 to 1; adds integrity and the policies that use it"},
           {"right-completeness", "COL", "where the right file differs"},
           {"cadence", "D", "or derive it from the gaps, given that each source should report every D"},
           {"source", "COL[,COL]", "what reports at that cadence (default: the key)"},
           {"right-source", "COL[,COL]", "where the right file differs"},
           {"quality-window", "N", "how many tuples of a source share one completeness (default 8)"}}};
}

// A further role of a join's tuples needs only its place here, and its help above.
constexpr std::array kJoinRoles{&role::kTime,         &role::kKey,    &role::kWeight,
                                &role::kCompleteness, &role::kSource, &role::kClass};

std::vector<SourceSpec> read_join_sources(const Request& request) {
  const Options& settings = request.settings;
  if (settings.has("completeness") && settings.has("cadence"))
    refuse("`completeness` reads completeness and `cadence` derives it; give only one");
  if (!settings.has("cadence"))
    forbid(settings, {"source", "right-source", "quality-window"}, message("needs `cadence` too"));
  PerSide<Roles> roles;
  for (const Role* own : kJoinRoles) {
    if (own == &role::kTime && settings.has("rows")) continue;
    if (request.operands.size() < 2)
      forbid(settings, {fmt::format("right-{}", own->name)}, "is for a second file");
    const ColumnSelector left =
        read_selector(settings, *own, own == &role::kTime || own == &role::kKey ? own->name : "");
    roles[Side::Left].add(*own, left);
    roles[Side::Right].add(*own, read_right_selector(settings, *own, left));
  }
  ColumnSelector side = read_selector(settings, role::kSide, "side");
  if (!settings.has("side")) side.named_by += ", or give two files";
  if (request.operands.size() == 1) roles[Side::Left].add(role::kSide, side);
  std::vector<SourceSpec> sources;
  sources.reserve(request.operands.size());
  for (std::uint32_t stream = 0; stream < request.operands.size(); ++stream)
    sources.push_back({request.operands[stream], roles[stream == 0 ? Side::Left : Side::Right], stream});
  return sources;
}

void check_operands(const Request& request) {
  const Options& settings = request.settings;
  const std::vector<std::string>& operands = request.operands;
  if (settings.has("workload")) {
    if (!operands.empty()) refuse("give either files or `workload`, not both");
    for (const SettingGroup& group : {column_settings(), table_settings()}) {
      for (const Setting& entry : group.settings)
        forbid(settings, {entry.name}, message("is for files, not for `workload`"));
    }
    return forbid(settings,
                  {"time-format", "zone", "lateness", "max-jump", "rejects", "completeness",
                   "right-completeness", "source", "right-source"},
                  message("is for files, not for `workload`"));
  }
  if (operands.empty() || operands.size() > kMaxStreams) {
    refuse("{} takes LEFT RIGHT or up to 8 files, one file with a side column, or `workload`, but got {}{}",
           request.command, count_of(operands.size(), "file"),
           operands.empty() ? "" : "; put a glob in quotes");
  }
  if (std::ranges::count(operands, "-") > 1)
    refuse("standard input can be only one side; or give it alone, with `side`");
  if (operands.size() > 1) forbid(settings, {"side", "sides"}, "is for one file that holds both sides");
}

void read_streams(const Request& request, TraceSpec& trace) {
  const Options& settings = request.settings;
  trace.sides = settings.list("sides");
  if (settings.has("sides") && (trace.sides.size() < 2 || trace.sides.size() > kMaxStreams ||
                                std::set(trace.sides.begin(), trace.sides.end()).size() < trace.sides.size()))
    refuse(
        "`sides` takes two different values, the left and the right, as in `sides` JFK,LGA; or up to 8, one "
        "for each stream");
  trace.streams = settings.has("workload")
                      ? streams_of(parse_named_options(settings.text("workload")).options)
                      : std::max({request.operands.size(), trace.sides.size(), std::size_t{2}});
}

void forbid_what_needs_two_streams(const Options& settings) {
  const char* why = "is defined for a join of two streams only";
  forbid(settings, {"weight", "weight-of", "class", "completeness", "cadence", "function", "value", "audit"},
         why);
  for (const auto& [name, allowed] : {std::pair{"match", "all"},
                                      {"outer", "none"},
                                      {"step", "tuple"},
                                      {"split", "shared"},
                                      {"objective", "results"}}) {
    if (!equal_folded(settings.text(name, allowed), allowed))
      refuse("{} {} {}; leave it out", settings.label(name), settings.text(name), why);
  }
  if (equal_folded(settings.text("method"), "flow"))
    refuse("`method` flow cannot join more than two streams; leave it out for a bracket");
}

}  // namespace

std::vector<SettingGroup> plain_join_settings() {
  const SettingGroup join{
      "Join",
      {{"window", "W", "match events less than W apart: 90s, 1h or, for numeric times, 100"},
       {"between", "L,U",
        "match when L <= right time - left time <= U: -1h,1h; repeat it for each further stream"},
       {"rows", "", "an event's time is its position in its own stream"},
       {"step", "tuple|tick",
        "apply the memory limit after each event (default), or after each distinct time"},
       {"split", "shared|even", "one pool of memory (default), or half for each side"},
       {"warm-up", "D", "do not count the results of the trace's first D"},
       {"workload", "KIND[:NAME=VALUE]", "generate the trace rather than read it; see spillway list"},
       {"seed", "N", "for every random choice (default 1)"},
       {"threads", "N", "for reading, comparing and solving (default: every core)"}}};
  return {join, column_settings(), completeness_settings(), table_settings(), time_settings()};
}

std::vector<SettingGroup> join_settings() {
  std::vector<SettingGroup> groups = plain_join_settings();
  const std::vector<SettingGroup> rules = join_rule_settings();
  groups.insert(groups.begin() + 2, rules.begin(), rules.end());
  return groups;
}

SettingGroup memory_settings(std::string_view usual_memory) {
  return {"Shedding",
          {{"memory", "M[,M]",
            fmt::format("tuples, shares of the exact join's peak, or bytes (default {})", usual_memory)},
           {"row-bytes", "N", "what one tuple takes, so that memory can be given and shown in bytes"}}};
}

SettingGroup shedding_settings(std::string_view usual_memory) {
  return memory_settings(usual_memory)
      .with({{"policies", "A[,B]", "see spillway list (default: all that apply)"}, plugin_setting()});
}

TraceSpec read_join_trace(const Request& request) {
  const Options& settings = request.settings;
  check_operands(request);
  TraceSpec trace = read_trace_settings(request);
  trace.sources = read_join_sources(request);
  trace.by_rows = settings.has("rows");
  trace.keeps_arrivals = true;
  read_streams(request, trace);
  if (trace.by_rows)
    forbid(settings, {"time", "right-time", "time-unit", "time-format", "lateness"},
           message("has no effect with `rows`"));
  if (trace.by_rows)
    forbid(settings, {"cadence"}, message("finds gaps in the times, which `rows` does not read"));
  return trace;
}

JoinSpec read_join_spec(const Request& request, std::string_view usual_memory) {
  const Options& settings = request.settings;
  JoinSpec spec{
      .trace = read_join_trace(request),

      .step = settings.choice<StepRule>("step", {{"tuple", StepRule::Tuple}, {"tick", StepRule::Tick}}),
      .split = settings.choice<Split>("split", {{"shared", Split::Shared}, {"even", Split::Even}}),
      .warm_up = read_length(settings, "warm-up"),
      .policies = settings.list("policies"),
      .seed = settings.count("seed", 1),
      .cadence = read_period(settings, "cadence"),
      .quality_window = settings.count("quality-window", kUsualQualityWindow, 1, 1'000'000'000),
      .registry = request.registry};
  spec.window = read_join_windows(settings, spec.trace);
  spec.objective = settings.choice<Objective>(
      "objective", {{"results", Objective::Results}, {"archive", Objective::Archive}});
  if (spec.trace.streams > 2) forbid_what_needs_two_streams(settings);
  spec.rules = read_join_rules(settings, spec.trace);
  spec.query = read_result_query(settings, spec.trace);
  spec.memories = (spec.rules.limits_bytes() ? read_byte_sizes : read_memory_sizes)(settings, usual_memory);
  if (settings.has("workload")) spec.workload = parse_named_options(settings.text("workload"));
  return spec;
}

}  // namespace spillway
