#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/bench_report.hpp>
#include <spillway/harness/report/join_summary.hpp>
#include <spillway/harness/report/table.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::optional<double> recall_of(const BenchRun& run, const JoinBench& bench) {
  return share(static_cast<double>(run.pass.results), static_cast<double>(bench.summary.exact.results));
}

std::string spell_rate(double per_second) {
  if (per_second >= 1e6) return fmt::format("{:.1f}M", per_second / 1e6);
  if (per_second >= 1e3) return fmt::format("{:.1f}k", per_second / 1e3);
  return fmt::format("{:.4g}", per_second);
}

std::string spell_latency(std::uint64_t nanoseconds) {
  return spell_nanoseconds(static_cast<double>(nanoseconds));
}

bool fell_behind(const BenchRun& run) { return !run.timing.latency.kept_schedule(); }

std::string pipeline_line(const JoinBench& bench) {
  const Layout& layout = bench.spec.layout;
  const std::string workers = count_of(layout.workers, "worker");
  const std::string threads =
      layout.feed == Feed::Direct
          ? workers + " with direct feed (no source thread)"
          : fmt::format("{} -> lock-free queues -> {}", count_of(layout.sources, "source thread"), workers);
  if (bench.cpus.empty()) return fmt::format("Pipeline: {}, not pinned.\n", threads);
  return fmt::format("Pipeline: {}, pinned to CPU{} {}.\n", threads, bench.cpus.size() == 1 ? "" : "s",
                     fmt::join(bench.cpus, ", "));
}

std::string table_of(const JoinBench& bench) {
  Table table({"policy", "memory", "recall", "peak events/s", "spread", "offered/s", "latency p50", "p99",
               "p99.9", "max"});
  for (const BenchRun& run : bench.runs) {
    const auto& [peak, latency] = run.timing;
    table.add({run.policy + (run.sees_future ? " *" : ""), spell_memory(run.memory, bench.summary.row_bytes),
               percent(recall_of(run, bench)), spell_rate(peak.median),
               peak.repetitions.size() > 1 ? fmt::format("{:.0f}%", 100 * peak.spread) : "-",
               (fell_behind(run) ? "! " : "") + spell_rate(latency.rate), spell_latency(latency.p50),
               spell_latency(latency.p99), spell_latency(latency.p999), spell_latency(latency.max)});
  }
  return table.text();
}

std::string legend_of(const JoinBench& bench) {
  const BenchMethod& method = bench.spec.method;
  std::string legend = fmt::format(
      "memory   the most tuples held; recall is the share of the exact join's results that were still made\n"
      "peak     events per second at full speed, the median of {}; spread is their range over that median\n"
      "latency  from when an event was due until it was joined, at the offered rate ({});\n"
      "         p99 is the time that 99% of events stayed within\n",
      count_of(method.repetitions, "run"), method.rate ? "--rate" : "half of the peak");
  if (std::ranges::any_of(bench.runs, &BenchRun::sees_future)) {
    legend += "*        sees the future, so it is a yardstick and cannot be deployed\n";
  }
  if (std::ranges::any_of(bench.runs, fell_behind)) {
    legend +=
        "!        the source could not keep its schedule: over 1% of events left more than 1 ms late, which\n"
        "         the latency includes. Try a lower --rate or a quieter machine\n";
  }
  return legend;
}

Json json_of(const BenchRun& run, const JoinBench& bench) {
  const auto& [peak, latency] = run.timing;
  const bool has_source = bench.spec.layout.feed == Feed::Queue;
  return {{"policy", run.policy},
          {"sees_future", run.sees_future},
          {"memory", run.memory},
          {"partitions", bench.spec.layout.workers},
          {"results", run.pass.results},
          {"recall", nullable(recall_of(run, bench))},
          {"peak_memory", run.pass.peak_memory},
          {"mean_memory", run.pass.mean_memory},
          {"statistics_bytes", run.pass.statistics_bytes},
          {"ns_per_event", peak.ns_per_event},
          {"events_per_second", peak.median},
          {"spread", peak.spread},
          {"repetitions", peak.repetitions},
          {"laps", peak.laps},
          {"rate", latency.rate},
          {"latency_events", latency.events},
          {"latency_ns",
           {{"p50", latency.p50}, {"p99", latency.p99}, {"p999", latency.p999}, {"max", latency.max}}},
          {"late_at_source", has_source ? Json(latency.late_at_source) : Json()},
          {"kept_schedule", has_source ? Json(latency.kept_schedule()) : Json()}};
}

}  // namespace

Report bench_report(const JoinBench& bench) {
  Report report = summary_report(bench.summary);
  report.text += fmt::format("{}\n{}\n{}", pipeline_line(bench), table_of(bench), legend_of(bench));

  const Layout& layout = bench.spec.layout;
  Json& json = *report.json;
  json["pipeline"] = {{"feed", layout.feed == Feed::Queue ? "queue" : "direct"},
                      {"sources", layout.source_threads()},
                      {"workers", layout.workers},
                      {"pinned", !bench.cpus.empty()},
                      {"cpus", bench.cpus}};
  json["runs"] = Json::array();
  for (const BenchRun& run : bench.runs) json["runs"].push_back(json_of(run, bench));
  return report;
}

}  // namespace spillway
