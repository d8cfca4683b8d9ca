#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/aggregate_parts.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr double kRoundingNoise = 1e-9;

std::vector<const Measure*> columns_of(const AggregateJob& job, std::span<const AggregateRun> runs) {
  std::vector<const Measure*> columns;
  for (const Measure& measure : kMeasures) {
    const bool is_of_quality = measure.name == "alpha" || measure.name == "theta_gain";
    const bool applies = std::ranges::any_of(
        runs, [&](const AggregateRun& run) { return run.scores.find(&measure) != nullptr; });
    if (applies && (measure.shown & kInTable) != 0 && (!is_of_quality || job.spec.quality.is_given()))
      columns.push_back(&measure);
  }
  return columns;
}

std::string cell_of(const AggregateRun& run, const Measure& measure) {
  if (run.scores.find(&measure) == nullptr) return "-";
  const Scores::Entry& score = *run.scores.find(&measure);
  const bool shows_spread =
      measure.name == "error" && score.spread > kRoundingNoise * score.value.value_or(0);
  return (measure.name == "coverage" && run.has_low_coverage() ? "! " : "") +
         format_score(measure, score.value) + (shows_spread ? fmt::format(" ±{:.2g}", score.spread) : "");
}

std::string table_of(const AggregateJob& job, const AggregateComparison& comparison) {
  const std::vector<const Measure*> columns = columns_of(job, comparison.runs);
  std::vector<std::string> row = naming_heading(job);
  const std::size_t text_columns = row.size() - 1;
  for (const Measure* measure : columns) row.push_back(heading_of(*measure));
  Table table(row, text_columns);
  for (const AggregateRun& run : comparison.runs) {
    row = naming_cells(job, run);
    for (const Measure* measure : columns) row.push_back(cell_of(run, *measure));
    table.add(row);
  }
  std::string legend = kLoadLegend;
  for (const Measure* measure : columns) legend += legend_of(*measure);
  if (comparison.seeds > 1)
    legend += fmt::format("±         the standard deviation over {} seeds; figures are their means\n",
                          comparison.seeds);
  if (std::ranges::any_of(comparison.runs, &AggregateRun::has_low_coverage))
    legend += "!         its coverage is under 90%, and chance does not explain that\n";
  if (std::ranges::any_of(comparison.runs, &AggregateRun::is_by_time))
    legend +=
        "*         ignores the load; its means are weighted by time, and so are the exact ones that score "
        "it\n";
  return table.text() + "\n" + legend;
}

Json json_of(const AggregateJob& job, const AggregateRun& run, std::size_t seeds) {
  Json json = naming_json(job, run);
  // The CSV's released columns keep their places.
  put_scores(json, run.scores, kAsField, MeasureName("ns_per_event").measure());
  Json spread;
  for (const Scores::Entry& score : run.scores.entries()) {
    if (score.measure->name != "worst_group_error")
      spread[std::string(score.measure->name)] = score.seeds.count() > 1 ? Json(score.spread) : Json();
  }
  json["best_theta_gain"] = nullable(run.best_theta_gain);
  json["undercovers"] = run.undercovers();
  json["seeds"] = seeds;
  if (seeds > 1) json["spread"] = spread;
  put_scores(json, run.scores);
  add_worst(job, run, json);
  json["low_coverage"] = run.has_low_coverage();
  json["by_time"] = run.is_by_time;
  put_seeds(json, run.scores);
  const Query& query = job.queries[run.query];
  if (query.statistics.size() == 1) return json;
  json["value"] = query.spec.column_of(query.statistics[run.statistic]);
  json["function"] = function_name(query.statistics[run.statistic]);
  return json;
}

// Each filter is followed by all that lies below it.
std::vector<std::size_t> tree_order(std::span<const NetworkNode> nodes, std::vector<std::size_t>& depths) {
  std::vector<std::vector<std::size_t>> paths;
  std::vector<std::size_t> order;
  for (const NetworkNode& node : nodes) {
    std::vector<std::size_t> path = node.parent ? paths[*node.parent] : std::vector<std::size_t>{};
    depths.push_back(path.size());
    path.push_back(order.size());
    order.push_back(order.size());
    paths.push_back(std::move(path));
  }
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return paths[a] < paths[b]; });
  return order;
}

void add_placements(const AggregateComparison& comparison, Report& report) {
  Json& json = *report.json;
  for (const NetworkNode& node : comparison.nodes) {
    json["plan"].push_back({{node.query ? "query" : "filter", node.label},
                            {"parent", node.parent ? Json(*node.parent) : Json()},
                            {"tuples", node.tuples}});
  }
  std::vector<const Placement*> shown;
  std::vector<std::string> heading{"step", "tuples"};
  for (const Placement& placement : comparison.placements) {
    Json rates = Json::array();
    for (const Moments& rate : placement.rates) rates.push_back(rate.mean());
    json["placements"].push_back(
        {{"policy", placement.policy}, {"load", count_or_mean(placement.load)}, {"rates", rates}});
    if (placement.policy != "babcock") continue;
    shown.push_back(&placement);
    heading.push_back("load " + format_figure(placement.load));
  }
  Table table(heading);
  std::vector<std::size_t> depths;
  for (const std::size_t at : tree_order(comparison.nodes, depths)) {
    const NetworkNode& node = comparison.nodes[at];
    std::vector<std::string> row{
        fmt::format("{:{}}{} {}", "", 2 * depths[at], node.query ? "query" : "filter", node.label),
        with_commas(node.tuples)};
    for (const Placement* placement : shown) row.push_back(percent(placement->rates[at].mean()));
    table.add(std::move(row));
  }
  report.text += fmt::format(
      "\nThe shared plan{}:\n{}",
      shown.empty() ? "" : ", and the share of its tuples that each step takes under babcock", table.text());
}

}  // namespace

Report aggregate_report(const AggregateJob& job, const AggregateComparison& comparison, bool lists_answers) {
  Report report = aggregate_summary(job, lists_answers);
  add_bearable_loads(job, comparison, report);
  if (job.spec.has_query_file) add_placements(comparison, report);
  report.text += "\n" + table_of(job, comparison);
  for (const AggregateRun& run : comparison.runs)
    (*report.json)["runs"].push_back(json_of(job, run, comparison.seeds));
  add_groups(job, comparison, report);
  return report;
}

}  // namespace spillway
