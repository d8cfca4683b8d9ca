#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr double kRoundingNoise = 1e-9;

std::vector<const Measure*> columns_of(const AggregateJob& job, const AggregateRun& run) {
  std::vector<const Measure*> columns;
  for (const Scores::Entry& score : run.scores.entries()) {
    const bool is_of_quality = score.measure->name == "alpha" || score.measure->name == "theta_gain";
    if ((score.measure->shown & kInTable) != 0 && (!is_of_quality || job.spec.quality.is_given()))
      columns.push_back(score.measure);
  }
  return columns;
}

std::string cell_of(const AggregateRun& run, const Measure& measure) {
  const Scores::Entry& score = *run.scores.find(&measure);
  const bool shows_spread =
      measure.name == "error" && score.spread > kRoundingNoise * score.value.value_or(0);
  return (measure.name == "coverage" && run.undercovers() ? "! " : "") + format_score(measure, score.value) +
         (shows_spread ? fmt::format(" ±{:.2g}", score.spread) : "");
}

std::string table_of(const AggregateJob& job, const AggregateComparison& comparison) {
  const std::vector<const Measure*> columns = columns_of(job, comparison.runs.front());
  std::vector<std::string> row{"policy", "load"};
  if (job.spec.has_query_file) row.insert(row.begin() + 1, "query");
  for (const Measure* measure : columns) row.push_back(heading_of(*measure));
  Table table(row, job.spec.has_query_file ? 2 : 1);
  for (const AggregateRun& run : comparison.runs) {
    row = {run.policy, format_figure(run.load)};
    if (job.spec.has_query_file) row.insert(row.begin() + 1, job.queries[run.query].spec.name);
    for (const Measure* measure : columns) row.push_back(cell_of(run, *measure));
    table.add(row);
  }
  std::string legend = kLoadLegend;
  for (const Measure* measure : columns) legend += legend_of(*measure);
  if (comparison.seeds > 1)
    legend += fmt::format("±         the standard deviation over {} seeds; figures are their means\n",
                          comparison.seeds);
  if (std::ranges::any_of(comparison.runs, &AggregateRun::undercovers))
    legend += "!         its intervals claim more than they hold\n";
  return table.text() + "\n" + legend;
}

Json json_of(const AggregateJob& job, const AggregateRun& run, std::size_t seeds) {
  Json json{{"policy", run.policy}, {"load", count_or_mean(run.load)}};
  if (job.spec.has_query_file) json["query"] = job.queries[run.query].spec.name;
  put_scores(json, run.scores);
  Json spread;
  for (const Scores::Entry& score : run.scores.entries())
    spread[std::string(score.measure->name)] = score.seeds.count() > 1 ? Json(score.spread) : Json();
  json["best_theta_gain"] = nullable(run.best_theta_gain);
  json["undercovers"] = run.undercovers();
  json["seeds"] = seeds;
  if (seeds > 1) json["spread"] = spread;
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
  if (job.spec.has_query_file) add_placements(comparison, report);
  report.text += "\n" + table_of(job, comparison);
  for (const AggregateRun& run : comparison.runs)
    (*report.json)["runs"].push_back(json_of(job, run, comparison.seeds));
  return report;
}

}  // namespace spillway
