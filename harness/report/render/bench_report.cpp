#include <algorithm>
#include <ranges>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/aggregate_parts.hpp>
#include <spillway/harness/report/render/timing_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

Json ends_json(const Estimate& estimate) {
  return {{"low", estimate.ends ? Json(estimate.ends->low) : Json()},
          {"high", estimate.ends ? Json(estimate.ends->high) : Json()}};
}

Json with_timing(Json fields, const BenchRun& run) {
  const auto& [layout, timing, scaling] = run.performance;
  const Throughput& peak = timing.throughput;
  const Latency& latency = timing.latency;
  const bool has_source = layout.feed == Feed::Queue;
  fields.update(Json{{"ns_per_event", peak.ns_per_event},
                     {"events_per_second", peak.median},
                     {"spread", peak.spread},
                     {"repetitions", peak.repetitions},
                     {"laps", peak.laps},
                     {"rate", latency.rate},
                     {"latency_events", latency.events},
                     {"latency_ns", latency_json(latency)},
                     {"late_at_source", has_source ? Json(latency.late_at_source) : Json()},
                     {"kept_schedule", has_source ? Json(latency.kept_schedule()) : Json()}});
  // The CSV's released columns keep their places.
  fields = with_threads(with_scaling(std::move(fields), scaling, run.skew), peak.threads);
  fields["speed_interval"] = ends_json(peak.speed);
  (fields["relative_speed"] = {{"against", run.against}, {"median", peak.relative.value}})
      .update(ends_json(peak.relative));
  fields["relative_speed"]["in_workers"] = peak.relative_in_workers;
  fields["precision_reached"] = peak.is_precise ? Json(*peak.is_precise) : Json();
  fields["reference_speeds"] = peak.references;
  for (std::size_t at = 0; at < kPercentiles.size(); ++at) {
    const std::string name(kPercentiles[at].field);
    fields["latency_interval_ns"][name] = ends_json(timing.errors[at].estimate);
    fields["latency_is_machines"][name] = timing.errors[at].is_machines;
  }
  fields["noise"] = noise_json(timing);
  return fields;
}

std::string format_relative(const Estimate& speed) {
  std::string value = fmt::format("{:#.3g}x", speed.value);
  if (!speed.ends || speed.ends->low == speed.ends->high) return value;
  return fmt::format("{} ({:#.3g} to {:#.3g})", value, speed.ends->low, speed.ends->high);
}

std::vector<std::string> with_speed_cells(std::vector<std::string> row, const Throughput& peak) {
  const auto& ends = peak.speed.ends;
  row.insert(row.end(), {format_rate(peak.median),
                         ends ? format_rate(ends->low) + " to " + format_rate(ends->high) : "-",
                         (peak.is_precise == false ? "? " : "") + format_relative(peak.relative)});
  return row;
}

std::string speed_legend(const Bench& bench) {
  const auto repetitions = [](const BenchRun& run) {
    return run.performance.timing.throughput.repetitions.size();
  };
  if (bench.runs.empty()) return "";
  const auto [fewest, most] = std::ranges::minmax(bench.runs | std::views::transform(repetitions));
  std::string legend = fmt::format(
      "peak      events per second at full speed, the median of {}{}\n"
      "relative  the speed against the first policy's in the same rounds, with its 95% interval\n",
      fewest == most ? "" : fmt::format("{} to ", fewest), count_of(most, "run"));
  const std::optional<double> precision = bench.setting.spec.method.precision;
  if (!precision) return legend;
  const bool is_precise = std::ranges::all_of(
      bench.runs, [](const BenchRun& run) { return run.performance.timing.throughput.is_precise == true; });
  return legend + (is_precise ? fmt::format("The precision of {:g}% was reached.\n", *precision * 100)
                              : message("?         the time was spent before the interval was {:g}% wide. "
                                        "Raise `time-limit`, or use a quieter machine\n",
                                        *precision * 100));
}

std::vector<MeasureName> measures_shown(const Bench& bench, bool is_join) {
  auto names = is_join ? std::vector<MeasureName>{"recall"} : std::vector<MeasureName>{"kept", "error"};
  for (const MeasureName name :
       {MeasureName("recall_of_all"), MeasureName("wrong_results"), MeasureName("false_unmatched"),
        MeasureName("aggregate.total"), MeasureName("footprint_bytes"), MeasureName("true_error")}) {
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
  row.insert(row.end(), {"peak events/s", "95% interval", "relative"});
  Table table(row);

  Json& json = *summary.json;
  json["pipeline"] = pipeline_json(bench.setting);
  std::vector<ScaledRun> scaled;
  std::vector<ProfiledRun> profiled;
  std::vector<TimedRun> timed;
  std::string statistics;
  for (const BenchRun& run : bench.runs) {
    const auto& [layout, timing, scaling] = run.performance;
    const std::string level = rules ? format_memory(rounded(run.level), *rules) : format_figure(run.level);
    row = {run.policy + (run.sees_future ? " *" : ""), level};
    if (shows_partitions) row.push_back(std::to_string(layout.workers));
    for (const MeasureName name : columns) row.push_back(format_score(*name.measure(), run.scores[name]));
    table.add(with_speed_cells(row, timing.throughput));
    const std::string name = fmt::format("{}, {} {}", run.policy, level_name, level);
    scaled.push_back({name, layout.workers, timing.throughput.median, scaling, run.skew,
                      format_score(*loss.measure(), run.scores[loss])});
    profiled.push_back({name, timing.throughput.threads});
    timed.push_back(
        {shows_partitions ? fmt::format("{}, {}", name, count_of(layout.workers, "partition")) : name,
         timing});

    Json fields{{"policy", run.policy}};
    if (rules) fields["sees_future"] = run.sees_future;
    fields.update({{level_name, count_or_mean(run.level)}, {"partitions", layout.workers}});
    if (rules && rules->limit_on == LimitOn::Footprint) fields["fits"] = true;
    put_scores(fields, run.scores, kInBench);
    statistics +=
        add_statistics(run.statistics, name, json["runs"].emplace_back(with_timing(std::move(fields), run)));
  }
  if (std::ranges::any_of(bench.runs, &BenchRun::sees_future))
    legend += "*         sees the future, so it is only for comparison and cannot be deployed\n";
  summary.text += fmt::format("{}\n{}{}\n{}{}{}{}", pipeline_line(bench.setting), table.text(),
                              add_unfit_runs(bench, json) + statistics, legend,
                              speed_legend(bench) + latency_text(timed, bench.setting.spec.method),
                              scaling_text(scaled, heading_of(*loss.measure()), legend_of(*loss.measure())),
                              threads_text(profiled, "at peak"));
  mark_partial(summary, bench.setting);
  return summary;
}

}  // namespace spillway
