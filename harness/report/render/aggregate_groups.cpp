#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/aggregate_parts.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::size_t kMaxGroupsInTable = 6;

void add_group_table(const AggregateJob& job, const AggregateComparison& comparison, Report& report) {
  const Query& query = job.queries.front();
  if (job.queries.size() > 1 || query.group_names == nullptr) return;
  std::vector<std::uint32_t> groups;
  for (std::uint32_t group = 0; group < query.group_names->size() && groups.size() <= kMaxGroupsInTable;
       ++group) {
    if (!query.group_name(group).empty()) groups.push_back(group);
  }
  if (groups.size() < 2 || groups.size() > kMaxGroupsInTable) return;
  std::vector<std::string> row = naming_heading(job);
  const std::size_t text_columns = row.size() - 1;
  row.emplace_back("all");
  for (const std::uint32_t group : groups) row.push_back(query.group_name(group));
  Table table(row, text_columns);
  for (const AggregateRun& run : comparison.runs) {
    row = naming_cells(job, run);
    row.push_back(percent(run.scores["relative_error"]));
    for (const std::uint32_t group : groups) {
      const auto found = std::ranges::find(run.groups, group, &GroupScore::group);
      row.push_back(percent(found != run.groups.end() ? found->relative_error.value() : std::nullopt));
    }
    table.add(row);
  }
  report.text += "\nThe relative error by group:\n" + table.text();
}

}  // namespace

std::vector<std::string> naming_heading(const AggregateJob& job) {
  if (job.name_of(0, 0).empty()) return {"policy", "load"};
  return {"policy", "query", "load"};
}

std::vector<std::string> naming_cells(const AggregateJob& job, const AggregateRun& run) {
  std::vector<std::string> cells{run.policy + (run.is_by_time ? " *" : ""), format_figure(run.load)};
  if (const std::string name = job.name_of(run.query, run.statistic); !name.empty())
    cells.insert(cells.begin() + 1, name);
  return cells;
}

Json naming_json(const AggregateJob& job, const AggregateRun& run) {
  Json json{{"policy", run.policy}, {"load", count_or_mean(run.load)}};
  if (const std::string name = job.name_of(run.query, run.statistic); !name.empty()) json["query"] = name;
  return json;
}

void add_worst(const AggregateJob& job, const AggregateRun& run, Json& json) {
  const Query& query = job.queries[run.query];
  json["worst_group"] = run.groups.empty() ? Json() : Json(query.group_name(run.groups[0].group));
  Json& worst = json["worst_window"];
  if (!run.worst) return;
  worst["start"] = window_json(job, query, run.worst->window);
  worst["group"] = query.group_name(run.worst->group);
  worst["exact"] = run.worst->exact;
  worst["answer"] = run.worst->answer;
}

void add_groups(const AggregateJob& job, const AggregateComparison& comparison, Report& report) {
  for (const AggregateRun& run : comparison.runs) {
    const Query& query = job.queries[run.query];
    if (query.group_names == nullptr) continue;
    for (const GroupScore& group : run.groups) {
      Json& json = (*report.json)["by_group"].emplace_back(naming_json(job, run));
      json["group"] = query.group_name(group.group);
      json["error"] = nullable(group.error.value());
      json["relative_error"] = nullable(group.relative_error.value());
      json["bias"] = nullable(group.bias.value());
      json["missing"] = nullable(group.missing.value());
      json["coverage"] = nullable(group.coverage.value());
    }
  }
  add_group_table(job, comparison, report);
}

void add_bearable_loads(const AggregateJob& job, const AggregateComparison& comparison, Report& report) {
  if (!job.spec.target_error) return;
  report.csv_of = "target_loads";
  Table table({"policy", "load", "kept", "missing", "error", "worst in"});
  for (const BearableLoad& bearable : comparison.bearable) {
    const AggregateRun& worst = bearable.worst;
    const Query& query = job.queries[worst.query];
    const std::string group = worst.groups.empty() ? "" : query.group_name(worst.groups[0].group);
    const std::string name = job.name_of(worst.query, worst.statistic);
    table.add({bearable.policy, bearable.load ? format_figure(bearable.load) : "none",
               percent(worst.scores["kept"]), percent(bearable.missing),
               percent(worst.scores["worst_group_error"]),
               fmt::format("{}{}{}", name, name.empty() || group.empty() ? "" : ", ", group)});
    Json& json = (*report.json)["target_loads"].emplace_back();
    json["policy"] = bearable.policy;
    json["target_error"] = *job.spec.target_error;
    json["load"] = bearable.load ? count_or_mean(*bearable.load) : Json();
    json["kept"] = nullable(worst.scores["kept"]);
    json["missing"] = bearable.missing;
    json["worst_group_error"] = nullable(worst.scores["worst_group_error"]);
    json["worst_query"] = name.empty() ? query.spec.name_of(query.statistics[0]) : name;
    json["worst_group"] = group;
  }
  report.text += fmt::format(
      "\nThe largest load up to which the worst group's relative error stays within {}, with 20% missing at "
      "most:\n{}",
      format_target(*job.spec.target_error), table.text());
}

std::string add_statistics(std::span<const NamedScores> statistics, const std::string& run_name, Json& run) {
  if (statistics.empty()) return "";
  Table table({run_name, "error", "missing", "coverage"});
  for (const auto& [name, scores] : statistics) {
    Json& json = run["statistics"].emplace_back();
    json["query"] = name;
    put_scores(json, scores);
    table.add(
        {name, format_figure(scores["error"]), percent(scores["missing"]), percent(scores["coverage"])});
  }
  return fmt::format("\n{}", table.text());
}

}  // namespace spillway
