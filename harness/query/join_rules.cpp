#include <algorithm>

#include <spillway/harness/query/join_rules.hpp>
#include <spillway/harness/query/memory_size.hpp>
#include <spillway/harness/query/source_settings.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

void read_sizes(const Options& settings, TraceSpec& trace, JoinRules& rules) {
  rules.row_bytes = read_row_bytes(settings);
  const int ways =
      (settings.has("size") ? 1 : 0) + (settings.has("size-of-row") ? 1 : 0) + (rules.row_bytes > 0 ? 1 : 0);
  if (ways > 1) refuse("`size`, `size-of-row` and `row-bytes` each say what a tuple takes; give only one");
  const bool has_budget = settings.has("budget");
  const bool by_row = settings.has("size-of-row") || (has_budget && ways == 0);
  if (has_budget && settings.has("memory"))
    refuse("`budget` limits the whole footprint, in place of `memory`; give only one");
  if (has_budget && equal_folded(settings.text("split"), "even"))
    refuse("`split` even: a `budget` has statistics in it, which belong to neither side; leave it out");
  if (has_budget && equal_folded(settings.text("step"), "tick"))
    refuse("`step` tick holds a whole tick's tuples at no cost, which a `budget` cannot allow; leave it out");
  if (trace.sources.empty() && (by_row || settings.has("size")))
    refuse("a `workload` has no rows to take sizes from; give `row-bytes`, or generate a file");
  if (trace.sources.size() < 2) forbid(settings, {"right-size"}, "is for a second file");

  const ColumnSelector left = read_selector(settings, role::kSize);
  const ColumnSelector right = read_right_selector(settings, role::kSize, left);
  for (SourceSpec& source : trace.sources) {
    source.roles.add(role::kSize, source.stream == 0 ? left : right);
    if (by_row) source.roles.add(role::kRowLength, no_column("length"));
  }
  rules.limit_on = has_budget                       ? LimitOn::Footprint
                   : by_row || settings.has("size") ? LimitOn::Bytes
                                                    : LimitOn::Tuples;
  trace.bytes_per_waiting_row = rules.knows_bytes() ? kBytesPerTuple + rules.row_bytes : 0;
}

void excuse_other_weight(const Options& settings, Side other, TraceSpec& trace) {
  if (!settings.has("weight")) refuse("`weight-of` says whose `weight` counts; give that too");
  for (SourceSpec& source : trace.sources) {
    source.roles.weightless = other;
    if (trace.sources.size() == 2 && static_cast<Side>(source.stream) == other)
      source.roles.columns.at(source.roles.slot(role::kWeight).value_or(0)).selector.is_optional = true;
  }
}

ResultColumn add_result_column(const Role& role, const std::string& name, const std::string& label,
                               TraceSpec& trace) {
  const auto has_prefix = [&](std::string_view prefix) {
    return name.size() > prefix.size() && equal_folded(name.substr(0, prefix.size()), prefix);
  };
  if (!has_prefix("left_") && !has_prefix("right_"))
    refuse("{}: a result has two rows, so say whose {} it is, as {} or {}", label, in_quotes(name),
           in_quotes("left_" + name), in_quotes("right_" + name));
  ResultColumn column{has_prefix("left_") ? Side::Left : Side::Right};
  // In two files, each side's column has a slot of its own.
  for (SourceSpec& source : trace.sources) {
    const bool has_it = trace.sources.size() == 1 || static_cast<Side>(source.stream) == column.side;
    column.slot =
        source.roles
            .add(role, has_it ? ColumnSelector{{name.substr(name.find('_') + 1)}, label} : no_column(name))
            .value_or(0);
  }
  return column;
}

}  // namespace

JoinConfig JoinRules::apply(JoinConfig config) const {
  if (limits_bytes())
    (limit_on == LimitOn::Bytes ? config.bytes : config.budget) = std::exchange(config.memory, kUnlimited);
  config.row_bytes = row_bytes;
  config.match = match;
  config.outer = outer;
  config.weight_of = weight_of;
  return config;
}

std::vector<SettingGroup> join_rule_settings() {
  return {
      {"Kind of join",
       {{"match", "all|first",
         "first: a left row joins only its first partner, and then leaves (default all)"},
        {"outer", "left|right|full", "also give the rows of that side that make no pair"},
        {"weight-of", "min|left|right", "whose `weight` a result counts (default min)"}}},
      {"Sizes",
       {{"size", "COL", "each tuple's bytes; `memory` is then in bytes"},
        {"right-size", "COL", "where the right file differs"},
        {"size-of-row", "", "or take the length of its row"},
        {"budget", "BYTES[,BYTES]",
         "in place of `memory`, limit the footprint: the tuples, their tables and the policy's statistics"}}},
      {"Aggregate of the results",
       {{"function", "avg|sum|count|min|max", "default avg"},
        {"value", "left_COL|right_COL", "what is aggregated"},
        {"group", "left_COL[,right_COL]", "one answer for each of its values"},
        {"every", "D", "one answer for each window of this length, by the result's later row"},
        {"over", "D", "a longer length, so that windows slide"},
        {"offset", "D", "start each window this much later"},
        {"tolerance", "SHARE", "how far off an answer may be (default 5%)"}}}};
}

JoinRules read_join_rules(const Options& settings, TraceSpec& trace) {
  JoinRules rules{
      .match = settings.choice<Match>("match", {{"all", Match::All}, {"first", Match::First}}),
      .outer = settings.choice<Outer>(
          "outer",
          {{"none", Outer::None}, {"left", Outer::Left}, {"right", Outer::Right}, {"full", Outer::Full}}),
      .weight_of = settings.choice<WeightOf>(
          "weight-of", {{"min", WeightOf::Smaller}, {"left", WeightOf::Left}, {"right", WeightOf::Right}})};
  if (rules.weight_of != WeightOf::Smaller)
    excuse_other_weight(settings, rules.weight_of == WeightOf::Left ? Side::Right : Side::Left, trace);
  read_sizes(settings, trace, rules);
  return rules;
}

std::optional<ResultQuery> read_result_query(const Options& settings, TraceSpec& trace) {
  if (!settings.has("function") && !settings.has("value")) {
    forbid(settings, {"group", "every", "over", "offset", "tolerance"},
           message("needs `function` or `value` too"));
    return std::nullopt;
  }
  ResultQuery query{.spec = read_query(settings), .zone = trace.read.calendar.zone};
  if (settings.has("tolerance")) query.tolerance = settings.number("tolerance", 0, 0, 1e6);
  const Statistic& function = query.spec.functions[0];
  if (query.spec.functions.size() > 1 || function.percentile)
    refuse(
        "`function`: a join's results feed one of avg, sum, count, min and max; pipe shed join into shed "
        "aggregate for more");
  if (function.function != Function::Count && !settings.has("value"))
    refuse("`function` {} needs a `value`, such as left_amount", function_name(function));
  if (settings.has("value")) query.spec.values = {{{settings.text("value")}}};
  if (trace.sources.empty())
    forbid(settings, {"value", "group"}, message("is for files, not for `workload`"));
  if (settings.has("value"))
    query.value = add_result_column(role::kValue, settings.text("value"), settings.label("value"), trace);
  for (const std::string& name : query.spec.group.columns)
    query.group.push_back(add_result_column(role::kGroup, name, settings.label("group"), trace));
  return query;
}

}  // namespace spillway
