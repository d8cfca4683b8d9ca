#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/aggregate_report.hpp>
#include <spillway/harness/report/aggregate_summary.hpp>
#include <spillway/harness/report/join_summary.hpp>
#include <spillway/harness/report/profile_report.hpp>
#include <spillway/harness/report/table.hpp>
#include <spillway/harness/report/timing_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr double kRoundingNoise = 1e-9;
constexpr std::string_view kKeptAndError =
    "load      one tuple in this many may be kept; kept is the share that was\n"
    "error     the root mean square of answer - exact answer\n";

std::optional<double> mean_of(const Moments& seeds) {
  return seeds.count() > 0 ? std::optional(seeds.mean()) : std::nullopt;
}

std::vector<std::string> row_of(const AggregateJob& job, const AggregateRun& run) {
  const auto mean = [&](Measure measure) { return mean_of(run.measures[measure]); };
  const double spread = run.measures[Measure::Error].deviation();
  std::vector<std::string> row{run.policy};
  if (job.spec.has_query_file) row.push_back(job.queries[run.query].spec.name);
  row.insert(row.end(),
             {spell_figure(run.load), percent(mean(Measure::Kept)),
              spell_figure(mean(Measure::Error)) + (spread > kRoundingNoise * mean(Measure::Error).value_or(0)
                                                        ? fmt::format(" ±{:.2g}", spread)
                                                        : ""),
              spell_figure(mean(Measure::Bias)), percent(mean(Measure::Missing)),
              (run.undercovers() ? "! " : "") + percent(mean(Measure::Coverage)),
              spell_figure(mean(Measure::Width))});
  if (job.spec.quality.is_given()) {
    const std::optional<double> gain = mean(Measure::ThetaGain);
    row.insert(row.end(), {spell_figure(mean(Measure::Alpha)), gain ? fmt::format("{:.3f}", *gain) : "-"});
  }
  return row;
}

std::string table_of(const AggregateJob& job, const AggregateComparison& comparison) {
  std::vector<std::string> heading{"policy", "load", "kept", "error", "bias", "missing", "coverage", "width"};
  if (job.spec.has_query_file) heading.insert(heading.begin() + 1, "query");
  if (job.spec.quality.is_given()) heading.insert(heading.end(), {"alpha", "theta gain"});
  Table table(heading, job.spec.has_query_file ? 2 : 1);
  for (const AggregateRun& run : comparison.runs) table.add(row_of(job, run));
  return table.text();
}

std::string legend_of(const AggregateJob& job, const AggregateComparison& comparison) {
  std::string legend(kKeptAndError);
  legend +=
      "bias      their mean; a missing answer is scored as its group's last one\n"
      "coverage  the share of answers whose 95% interval holds the exact one; width is those intervals' "
      "mean\n";
  if (job.spec.quality.is_given()) {
    legend +=
        "alpha     the error that the answers claim for themselves, from their quality and sampling\n"
        "theta     how much better the kept tuples' quality is than that of all, in standard deviations\n";
  }
  if (comparison.seeds > 1)
    legend += fmt::format("±         the standard deviation over {} seeds; figures are their means\n",
                          comparison.seeds);
  if (std::ranges::any_of(comparison.runs, &AggregateRun::undercovers))
    legend += "!         its intervals claim more than they hold\n";
  return legend;
}

Json json_of(const AggregateJob& job, const AggregateRun& run, std::size_t seeds) {
  Json json{{"policy", run.policy}, {"load", count_or_mean(run.load)}};
  if (job.spec.has_query_file) json["query"] = job.queries[run.query].spec.name;
  Json spread = Json::object();
  for (std::size_t at = 0; at < kMeasureNames.size(); ++at) {
    if (static_cast<Measure>(at) == Measure::Work && !job.spec.has_query_file) continue;
    const Moments& measure = run.measures.values.at(at);
    json[kMeasureNames.at(at)] = nullable(mean_of(measure));
    spread[kMeasureNames.at(at)] = measure.count() > 1 ? Json(measure.deviation()) : Json();
  }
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
    heading.push_back("load " + spell_figure(placement.load));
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

// Negative where splitting happened to help.
std::optional<double> error_added(const AggregateBenchRun& run) {
  const std::optional<double> error = run.score.measures[Measure::Error];
  return error && run.unsplit_error ? std::optional(*error - *run.unsplit_error) : std::nullopt;
}

std::string profile_of(const AggregateBench& bench) {
  std::vector<ScaledRun> scaled;
  std::vector<ProfiledRun> profiled;
  for (const AggregateBenchRun& run : bench.runs) {
    const auto& [layout, timing, scaling] = run.performance;
    const std::string name = fmt::format("{}, load {}", run.policy, spell_figure(run.load));
    scaled.push_back(
        {name, layout.workers, timing.throughput.median, scaling, run.skew, spell_figure(error_added(run))});
    profiled.push_back({name, timing.throughput.threads});
  }
  return scaling_text(scaled, "error added", "added     this run's error, less that in one partition\n") +
         threads_text(profiled, "at peak");
}

}  // namespace

Report aggregate_report(const AggregateJob& job, const AggregateComparison& comparison, bool lists_answers) {
  Report report = aggregate_summary(job, lists_answers);
  if (job.spec.has_query_file) add_placements(comparison, report);
  report.text += fmt::format("\n{}\n{}", table_of(job, comparison), legend_of(job, comparison));
  for (const AggregateRun& run : comparison.runs)
    (*report.json)["runs"].push_back(json_of(job, run, comparison.seeds));
  return report;
}

Report aggregate_bench_report(const AggregateJob& job, const AggregateBench& bench) {
  Report report = aggregate_summary(job, false);
  const BenchSpec& spec = bench.setting.spec;
  Json& json = *report.json;
  json["pipeline"] = pipeline_json(bench.setting);
  const bool shows_partitions = !spec.fewer_partitions.empty();
  std::vector<std::string> heading{"policy", "load", "kept", "error"};
  if (shows_partitions) heading.insert(heading.begin() + 2, "partitions");
  Table table(with_timing_heading(heading));
  bool any_fell_behind = false;
  for (const AggregateBenchRun& run : bench.runs) {
    const auto& measures = run.score.measures;
    const auto& [layout, timing, scaling] = run.performance;
    std::vector<std::string> row{run.policy, spell_figure(run.load), percent(measures[Measure::Kept]),
                                 spell_figure(measures[Measure::Error])};
    if (shows_partitions) row.insert(row.begin() + 2, std::to_string(layout.workers));
    table.add(with_timing_cells(row, timing));
    Json fields{{"policy", run.policy}, {"load", count_or_mean(run.load)}, {"partitions", layout.workers}};
    for (const Measure measure :
         {Measure::Kept, Measure::Error, Measure::Bias, Measure::Missing, Measure::Coverage})
      fields[kMeasureNames.at(static_cast<std::size_t>(measure))] = nullable(measures[measure]);
    fields["error_added"] = nullable(error_added(run));
    json["runs"].push_back(with_timing(std::move(fields), run.performance, run.skew));
    any_fell_behind = any_fell_behind || !timing.latency.kept_schedule();
  }
  report.text += fmt::format("{}\n{}\n{}{}", pipeline_line(bench.setting), table.text(), kKeptAndError,
                             timing_legend(spec.method, any_fell_behind)) +
                 profile_of(bench);
  mark_partial(report, bench.setting);
  return report;
}

}  // namespace spillway
