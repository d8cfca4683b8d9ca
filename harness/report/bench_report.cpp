#include <algorithm>
#include <optional>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/bench_report.hpp>
#include <spillway/harness/report/join_summary.hpp>
#include <spillway/harness/report/table.hpp>
#include <spillway/harness/report/timing_report.hpp>

namespace spillway {
namespace {

std::optional<double> recall_of(const BenchRun& run, const JoinBench& bench) {
  return share(static_cast<double>(run.pass.results), static_cast<double>(bench.summary.exact.results));
}

bool fell_behind(const BenchRun& run) { return !run.timing.latency.kept_schedule(); }

std::string table_of(const JoinBench& bench) {
  Table table(with_timing_heading({"policy", "memory", "recall"}));
  for (const BenchRun& run : bench.runs) {
    table.add(
        with_timing_cells({run.policy + (run.sees_future ? " *" : ""),
                           spell_memory(run.memory, bench.summary.row_bytes), percent(recall_of(run, bench))},
                          run.timing));
  }
  return table.text();
}

std::string legend_of(const JoinBench& bench) {
  std::string legend =
      "memory    the most tuples held; recall is the share of the exact join's results that were still "
      "made\n";
  if (std::ranges::any_of(bench.runs, &BenchRun::sees_future)) {
    legend += "*         sees the future, so it is a yardstick and cannot be deployed\n";
  }
  return legend + timing_legend(bench.setting.spec.method, std::ranges::any_of(bench.runs, fell_behind));
}

Json json_of(const BenchRun& run, const JoinBench& bench) {
  const Layout& layout = bench.setting.spec.layout;
  return with_timing(Json{{"policy", run.policy},
                          {"sees_future", run.sees_future},
                          {"memory", run.memory},
                          {"partitions", layout.workers},
                          {"results", run.pass.results},
                          {"recall", nullable(recall_of(run, bench))},
                          {"peak_memory", run.pass.peak_memory},
                          {"mean_memory", run.pass.mean_memory},
                          {"statistics_bytes", run.pass.statistics_bytes}},
                     run.timing, layout);
}

}  // namespace

Report bench_report(const JoinBench& bench) {
  Report report = summary_report(bench.summary);
  report.text += fmt::format("{}\n{}\n{}", pipeline_line(bench.setting), table_of(bench), legend_of(bench));

  Json& json = *report.json;
  json["pipeline"] = pipeline_json(bench.setting);
  json["runs"] = Json::array();
  for (const BenchRun& run : bench.runs) json["runs"].push_back(json_of(run, bench));
  return report;
}

}  // namespace spillway
