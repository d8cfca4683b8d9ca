#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/aggregate_parts.hpp>
#include <spillway/harness/report/render/timing_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const char* name_of(Arrivals arrivals) {
  constexpr std::array kNames{"constant", "poisson", "bursty", "trace"};
  return kNames.at(static_cast<std::size_t>(arrivals));
}

std::string format_steps(const OfferedLoad& load) {
  std::string text;
  for (const double step : load.steps) text += fmt::format("{}{}", text.empty() ? "" : ":", step);
  return text;
}

// The p99 over time, a character for each stretch.
std::string strip_of(std::span<const TimelinePoint> timeline, std::int64_t target_ns) {
  constexpr std::size_t kWidth = 20;
  const auto target = static_cast<std::uint64_t>(target_ns);
  const std::size_t width = std::min(kWidth, timeline.size());
  std::string strip(width, '_');
  for (std::size_t at = 0; at < timeline.size(); ++at) {
    char& mark = strip[at * width / timeline.size()];
    const std::uint64_t p99 = timeline[at].p99_ns.value_or(0);
    if (p99 > target) mark = '#';
    if (mark == '_' && timeline[at].processed < timeline[at].offered) mark = '-';
  }
  return strip;
}

std::vector<std::string> row_of(const OverloadRun& run, const OverloadSpec& spec, bool shows_partitions) {
  const OverloadMeasures& measures = run.measures;
  std::vector<std::string> row{run.policy, run.controller};
  if (!run.drop.empty()) row.insert(row.end(), {run.drop, with_commas(run.memory)});
  if (shows_partitions) row.push_back(with_commas(measures.partitions));
  row.insert(
      row.end(),
      {format_steps(run.load), (measures.kept_schedule() ? "" : "! ") + format_rate(measures.latency.rate),
       percent(share(measures.processed, measures.offered)),
       percent(measures.events_per_second() / measures.capacity), format_nanoseconds(measures.latency.p50),
       format_nanoseconds(measures.latency.p99), format_nanoseconds(measures.latency.max)});
  if (run.drop.empty()) row.push_back(format_figure(run.scores["error"]));
  row.push_back(percent(run.drop.empty() ? run.scores["missing"] : run.scores["recall"]));
  if (spec.bound) row.push_back(percent(run.scores["of_optimum"]));
  row.push_back(strip_of(measures.timeline, spec.target_ns));
  return row;
}

std::string optimum_legend(std::span<const OverloadRun> runs) {
  double widest = 0;
  for (const OverloadRun& run : runs) widest = std::max(widest, run.optimum.value_or(Range{}).gap());
  return fmt::format(
      "optimum    the most that any dropper could make at that load and max: a proven limit, with a gap of "
      "{:.2f}% at most\n",
      100 * widest);
}

std::string text_of(const OverloadResult& result) {
  const OverloadSpec& spec = result.spec;
  const bool is_join = !spec.droppers.empty();
  std::vector<std::string> heading{"policy", "controller"};
  if (is_join) heading.insert(heading.end(), {"drop", "memory"});
  const bool shows_partitions = !result.setting.spec.fewer_partitions.empty();
  if (shows_partitions) heading.emplace_back("partitions");
  heading.insert(heading.end(), {"load", "offered/s", "kept", "capacity used", "latency p50", "p99", "max",
                                 is_join ? "recall" : "error"});
  if (!is_join) heading.emplace_back("missing");
  if (spec.bound) heading.emplace_back("of optimum");
  heading.emplace_back("over time");
  Table table(heading, is_join ? 3 : 2);
  for (const OverloadRun& run : result.runs) table.add(row_of(run, spec, shows_partitions));

  const BenchSpec& bench = result.setting.spec;
  std::string text = spec.clock == ClockKind::Wall
                         ? pipeline_line(result.setting)
                         : fmt::format("Clock: virtual, with {}{}.\n", shows_partitions ? "up to " : "",
                                       count_of(bench.layout.workers, "worker"));
  text += fmt::format("Arrivals: {}. Each kept event costs {}{}. The target latency is {}.\n\n{}\n",
                      name_of(spec.arrivals), spec.clock == ClockKind::Wall ? "the operator's time and " : "",
                      format_nanoseconds(bench.cost_ns), format_nanoseconds(spec.target_ns), table.text());
  text +=
      "load       the offered rate, as a multiple of what the workers take when nothing is shed\n"
      "latency    of the kept events, from when each was due until it was done\n"
      "over time  _ all kept, and p99 within the target; - some shed; # p99 above the target\n";
  if (spec.bound) text += optimum_legend(result.runs);
  if (std::ranges::any_of(result.runs,
                          [](const OverloadRun& run) { return !run.measures.kept_schedule(); })) {
    text += "!          the source could not keep its schedule: over 1% of events left more than 1 ms late\n";
  }
  return text;
}

std::string profile_of(const OverloadResult& result) {
  std::vector<ScaledRun> scaled;
  std::vector<ProfiledRun> profiled;
  for (const OverloadRun& run : result.runs) {
    const std::string name = fmt::format(
        "{}, {}{}, load {}", run.policy, run.controller,
        !run.drop.empty() ? fmt::format(", {}, memory {}", run.drop, with_commas(run.memory)) : "",
        format_steps(run.load));
    scaled.push_back(
        {name, run.layout.workers, run.measures.capacity, run.scaling, run.measures.skew,
         !run.drop.empty() ? percent(run.scores["recall"]) : format_figure(run.scores["error"])});
    if (!run.measures.threads.empty()) profiled.push_back({name, run.measures.threads});
  }
  return scaling_text(scaled, result.spec.droppers.empty() ? "error" : "recall",
                      "events/s  the capacity, of which each run is offered its own multiple\n") +
         threads_text(profiled, "under the offered load");
}

Json timeline_json(std::span<const TimelinePoint> timeline) {
  Json json = Json::array();
  for (const TimelinePoint& point : timeline) {
    json.push_back({{"time_ns", point.start_ns},
                    {"rate", static_cast<double>(point.offered) / static_cast<double>(point.length_ns) *
                                 kNanosecondsPerSecond},
                    {"offered", point.offered},
                    {"backlog", point.backlog},
                    {"kept", nullable(share(point.processed, point.offered))},
                    {"p99_ns", point.p99_ns ? Json(*point.p99_ns) : Json()}});
  }
  return json;
}

Json json_of(const OverloadRun& run) {
  const OverloadMeasures& measures = run.measures;
  const Latency& latency = measures.latency;
  Json json{{"policy", run.policy},
            {"offered_load", count_or_mean(run.load.mean())},
            {"controller", run.controller},
            {"partitions", measures.partitions},
            {"offered", measures.offered},
            {"processed", measures.processed},
            {"shed", measures.offered - measures.processed},
            {"kept", nullable(share(measures.processed, measures.offered))}};
  if (run.load.steps.size() > 1) json["load_steps"] = run.load.steps;
  if (!run.drop.empty()) json.update({{"drop", run.drop}, {"memory", run.memory}});
  put_scores(json, run.scores, kInBench);
  if (!run.drop.empty()) json["results"] = run.results;
  json.update({{"capacity", measures.capacity},
               {"rate", latency.rate},
               {"events_per_second", measures.events_per_second()},
               {"capacity_used", measures.events_per_second() / measures.capacity},
               {"laps", measures.laps},
               {"seconds", measures.seconds},
               {"latency_ns", latency_json(latency)},
               {"late_at_source", measures.has_source ? Json(latency.late_at_source) : Json()},
               {"kept_schedule", measures.has_source ? Json(measures.kept_schedule()) : Json()},
               {"timeline", timeline_json(measures.timeline)}});
  json = with_scaling(std::move(json), run.scaling, measures.skew);
  return measures.threads.empty() ? json : with_threads(json, measures.threads);
}

}  // namespace

Report overload_report(Report summary, const OverloadResult& result) {
  const OverloadSpec& spec = result.spec;
  summary.text += text_of(result) + profile_of(result);
  Json& json = *summary.json;
  json["pipeline"] = pipeline_json(result.setting);
  json["overload"] = {{"clock", spec.clock == ClockKind::Wall ? "wall" : "virtual"},
                      {"arrivals", name_of(spec.arrivals)},
                      {"cost_ns", result.setting.spec.cost_ns},
                      {"target_latency_ns", spec.target_ns}};
  json["runs"] = Json::array();
  for (const OverloadRun& run : result.runs) {
    Json& fields = json["runs"].emplace_back(json_of(run));
    summary.text += add_statistics(
        run.statistics, fmt::format("{}, {}, load {}", run.policy, run.controller, format_steps(run.load)),
        fields);
    if (!run.optimum || !spec.bound) continue;
    fields["of_optimum"] = nullable(run.scores["of_optimum"]);
    fields["optimum"] = range_json(*run.optimum, spec.bound->gap);
  }
  mark_partial(summary, result.setting);
  return summary;
}

}  // namespace spillway
