#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/compare_report.hpp>
#include <spillway/harness/report/join_summary.hpp>
#include <spillway/harness/report/table.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const Bound* bound_at(const Comparison& comparison, std::size_t memory) {
  const auto found = std::ranges::find(comparison.bounds, memory, &Bound::memory);
  return found == comparison.bounds.end() ? nullptr : &*found;
}

double optimum_at(const Comparison& comparison, std::size_t memory) {
  const Bound* bound = bound_at(comparison, memory);
  return bound == nullptr ? 0 : static_cast<double>(bound->upper);
}

// A row per policy and a column per size, of results as a share of `whole(memory)`.
Table share_table(const Comparison& comparison, const std::function<double(std::size_t)>& whole) {
  std::vector<std::string> row{comparison.join.row_bytes == 0 ? "memory (tuples)" : "memory"};
  for (const std::size_t memory : comparison.memories)
    row.push_back(spell_memory(memory, comparison.join.row_bytes));
  Table table(std::exchange(row, {}));
  for (const ComparedRun& run : comparison.runs) {
    if (row.empty()) row.push_back(run.policy + (run.sees_future ? " *" : ""));
    row.push_back(percent(share(run.results.mean(), whole(run.memory))));
    if (run.recall.spread() > 0 && whole(run.memory) > 0) {
      const auto exact = static_cast<double>(comparison.join.exact.results);
      row.back() += fmt::format(" ±{:.1f}", 100 * run.recall.spread() * exact / whole(run.memory));
    }
    if (row.size() > comparison.memories.size()) table.add(std::exchange(row, {}));
  }
  return table;
}

std::string tables(const Comparison& comparison) {
  const auto exact = static_cast<double>(comparison.join.exact.results);
  if (exact == 0) return "With no results to lose, there is nothing to compare.\n";

  Table recall = share_table(comparison, [&](std::size_t /*memory*/) { return exact; });
  std::string of_optimum;
  if (!comparison.bounds.empty()) {
    std::vector<std::string> row{"optimum *"};
    for (const std::size_t memory : comparison.memories) {
      row.push_back(bound_at(comparison, memory) != nullptr ? percent(optimum_at(comparison, memory) / exact)
                                                            : "-");
    }
    recall.add(row);
    of_optimum =
        "\nShare of the optimum: results kept, against the most that this memory allows\n" +
        share_table(comparison, [&](std::size_t memory) { return optimum_at(comparison, memory); }).text();
  }
  std::string text =
      "\nRecall: the share of the exact results that each policy keeps\n" + recall.text() + of_optimum;
  if (!comparison.bounds.empty() || std::ranges::any_of(comparison.runs, &ComparedRun::sees_future)) {
    text += "\n* sees the future, so it is a yardstick and cannot be deployed\n";
  }
  if (comparison.spec.seeds > 1) {
    text +=
        fmt::format("Means over {} seeds; ± is their standard deviation, in points\n", comparison.spec.seeds);
  }
  return text;
}

void mark_as_estimates(const Sampling& sampling, Report& report) {
  report.text += fmt::format(
      "These and all below are estimates for the whole trace, from {} of {:.3g}% of the keys each.\n"
      "Among the samples, the exact results vary by ±{} and the peak by ±{}.\n",
      count_of(sampling.samples, "sample"), 100 * sampling.share,
      with_commas(rounded(sampling.exact_results.spread())),
      with_commas(rounded(sampling.exact_peak.spread())));
  Json& json = *report.json;
  json["sample"] = {{"share", sampling.share}, {"seeds", sampling.samples}};
  json["exact"]["spread"] = {{"results", sampling.exact_results.spread()},
                             {"peak_memory", sampling.exact_peak.spread()}};
  json["exact"]["estimate"] = true;
  for (const char* rows : {"bounds", "runs"}) {
    for (Json& row : json[rows]) row["estimate"] = true;
  }
}

Json run_json(const Comparison& comparison, const ComparedRun& run) {
  const auto exact = static_cast<double>(comparison.join.exact.results);
  Json json{{"policy", run.policy},
            {"memory", run.memory},
            {"results", count_or_mean(run.results.mean())},
            {"recall", nullable(share(run.results.mean(), exact))},
            {"of_optimum", nullable(share(run.results.mean(), optimum_at(comparison, run.memory)))},
            {"peak_memory", run.peak_memory},
            {"mean_memory", run.mean_memory.mean()},
            {"statistics_bytes", run.statistics_bytes},
            {"ns_per_event", run.ns_per_event.mean()},
            {"sees_future", run.sees_future},
            {"partitions", comparison.spec.partitions}};
  if (comparison.join.row_bytes > 0) {
    json["memory_bytes"] =
        count_or_mean(static_cast<double>(run.memory) * static_cast<double>(comparison.join.row_bytes));
  }
  if (comparison.spec.seeds > 1) {
    json["seeds"] = comparison.spec.seeds;
    json["spread"] = {{"results", run.results.spread()}, {"recall", run.recall.spread()}};
  }
  return json;
}

}  // namespace

Report compare_report(const Comparison& comparison) {
  Report report = summary_report(comparison.join);
  Json& json = *report.json;
  json["bounds"] = Json::array();
  for (const Bound& bound : comparison.bounds) {
    json["bounds"].push_back({{"memory", bound.memory}, {"lower", bound.lower}, {"upper", bound.upper}});
  }
  json["runs"] = Json::array();
  for (const ComparedRun& run : comparison.runs) json["runs"].push_back(run_json(comparison, run));
  if (comparison.sampling) mark_as_estimates(*comparison.sampling, report);
  report.text += tables(comparison);
  return report;
}

}  // namespace spillway
