#include <algorithm>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/report/render/timing_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::vector<std::string> with_timing_cells(std::vector<std::string> row, const Timing& timing) {
  const auto& [peak, latency] = timing;
  row.insert(row.end(), {format_rate(peak.median),
                         peak.repetitions.size() > 1 ? fmt::format("{:.0f}%", 100 * peak.spread) : "-",
                         (latency.kept_schedule() ? "" : "! ") + format_rate(latency.rate),
                         format_nanoseconds(latency.p50), format_nanoseconds(latency.p99),
                         format_nanoseconds(latency.p999), format_nanoseconds(latency.max)});
  return row;
}

Json with_timing(Json run, const Performance& performance, double skew) {
  const auto& [layout, timing, scaling] = performance;
  const auto& [peak, latency] = timing;
  const bool has_source = layout.feed == Feed::Queue;
  run.update(Json{{"ns_per_event", peak.ns_per_event},
                  {"events_per_second", peak.median},
                  {"spread", peak.spread},
                  {"repetitions", peak.repetitions},
                  {"laps", peak.laps},
                  {"rate", latency.rate},
                  {"latency_events", latency.events},
                  {"latency_ns", latency_json(latency)},
                  {"late_at_source", has_source ? Json(latency.late_at_source) : Json()},
                  {"kept_schedule", has_source ? Json(latency.kept_schedule()) : Json()}});
  return with_threads(with_scaling(std::move(run), scaling, skew), peak.threads);
}

std::string timing_legend(const BenchMethod& method, bool any_fell_behind) {
  std::string legend = fmt::format(
      "peak      events per second at full speed, the median of {}; spread is their range over that median\n"
      "latency   from when an event was due until it was processed, at the offered rate ({});\n"
      "          p99 is the time that 99% of events stayed within\n",
      count_of(method.repetitions, "run"), method.rate ? setting("rate") : "half of the peak");
  if (any_fell_behind) {
    legend += message(
        "!         the source could not keep its schedule: over 1% of events left more than 1 ms late, "
        "which\n"
        "          the latency includes. Try a lower `rate` or a quieter machine\n");
  }
  return legend;
}

std::vector<MeasureName> measures_shown(const Bench& bench, bool is_join) {
  auto names = is_join ? std::vector<MeasureName>{"recall"} : std::vector<MeasureName>{"kept", "error"};
  for (const MeasureName name : {MeasureName("wrong_results"), MeasureName("false_unmatched"),
                                 MeasureName("aggregate.total"), MeasureName("footprint_bytes")}) {
    if (!bench.runs.empty() && bench.runs.front().scores.find(name.measure()) != nullptr)
      names.push_back(name);
  }
  return names;
}

std::string add_unfit_runs(const Bench& bench, Json& json) {
  std::string text;
  for (const auto& [policy, level] : bench.not_fitting) {
    json["runs"].push_back({{"policy", policy}, {"memory", count_or_mean(level)}, {"fits", false}});
    text +=
        fmt::format("{} does not fit in {}, and was not timed.\n", printable(policy), format_bytes(level));
  }
  return text;
}

}  // namespace

Report bench_report(Report summary, const Bench& bench, const std::optional<JoinRules>& rules) {
  const bool shows_partitions = !bench.setting.spec.fewer_partitions.empty();
  const std::string level_name = rules ? "memory" : "load";
  const std::vector<MeasureName> columns = measures_shown(bench, rules.has_value());
  const MeasureName loss = rules ? MeasureName("recall_lost") : MeasureName("error_added");
  std::vector<std::string> row{"policy", level_name};
  if (shows_partitions) row.emplace_back("partitions");
  std::string legend = !rules                  ? kLoadLegend
                       : rules->limits_bytes() ? "memory    the limit, in bytes\n"
                                               : "memory    the most tuples held\n";
  for (const MeasureName name : columns) {
    row.push_back(heading_of(*name.measure()));
    legend += legend_of(*name.measure());
  }
  row.insert(row.end(), {"peak events/s", "spread", "offered/s", "latency p50", "p99", "p99.9", "max"});
  Table table(row);

  Json& json = *summary.json;
  json["pipeline"] = pipeline_json(bench.setting);
  std::vector<ScaledRun> scaled;
  std::vector<ProfiledRun> profiled;
  bool any_fell_behind = false;
  for (const BenchRun& run : bench.runs) {
    const auto& [layout, timing, scaling] = run.performance;
    const std::string level = rules ? format_memory(rounded(run.level), *rules) : format_figure(run.level);
    row = {run.policy + (run.sees_future ? " *" : ""), level};
    if (shows_partitions) row.push_back(std::to_string(layout.workers));
    for (const MeasureName name : columns) row.push_back(format_score(*name.measure(), run.scores[name]));
    table.add(with_timing_cells(row, timing));
    const std::string name = fmt::format("{}, {} {}", run.policy, level_name, level);
    scaled.push_back({name, layout.workers, timing.throughput.median, scaling, run.skew,
                      format_score(*loss.measure(), run.scores[loss])});
    profiled.push_back({name, timing.throughput.threads});
    any_fell_behind = any_fell_behind || !timing.latency.kept_schedule();

    Json fields{{"policy", run.policy}};
    if (rules) fields["sees_future"] = run.sees_future;
    fields.update({{level_name, count_or_mean(run.level)}, {"partitions", layout.workers}});
    if (rules && rules->limit_on == LimitOn::Footprint) fields["fits"] = true;
    put_scores(fields, run.scores, kInBench);
    json["runs"].push_back(with_timing(std::move(fields), run.performance, run.skew));
  }
  if (std::ranges::any_of(bench.runs, &BenchRun::sees_future))
    legend += "*         sees the future, so it is only for comparison and cannot be deployed\n";
  summary.text += fmt::format("{}\n{}{}\n{}{}{}{}", pipeline_line(bench.setting), table.text(),
                              add_unfit_runs(bench, json), legend,
                              timing_legend(bench.setting.spec.method, any_fell_behind),
                              scaling_text(scaled, heading_of(*loss.measure()), legend_of(*loss.measure())),
                              threads_text(profiled, "at peak"));
  mark_partial(summary, bench.setting);
  return summary;
}

}  // namespace spillway
