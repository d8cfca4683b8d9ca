#include <algorithm>
#include <functional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/bound_report.hpp>
#include <spillway/harness/report/compare_report.hpp>
#include <spillway/harness/report/join_summary.hpp>
#include <spillway/harness/report/sizing_report.hpp>
#include <spillway/harness/report/table.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const Bound* bound_at(const Comparison& comparison, std::size_t memory) {
  const auto found = std::ranges::find(comparison.bounds, memory, &Bound::memory);
  return found == comparison.bounds.end() ? nullptr : &*found;
}

// One way to score a run.
struct Objective {
  Moments ComparedRun::*made;
  Range (*optimum)(const Bound&);
  // The same as a share of the exact results. Samples differ in size, so its spread says more.
  Moments ComparedRun::*of_exact = nullptr;
};

constexpr Objective kResults{&ComparedRun::results, results_of, &ComparedRun::recall};
constexpr Objective kImportance{&ComparedRun::importance, importance_of};
constexpr Objective kIntegrity{&ComparedRun::complete_results, complete_results_of, &ComparedRun::integrity};

Range optimum_at(const Comparison& comparison, const Objective& objective, std::size_t memory) {
  const Bound* bound = bound_at(comparison, memory);
  return bound == nullptr ? Range{} : objective.optimum(*bound);
}

// A row per policy and a column per size, of what it made as a share of `whole(memory)`.
Table share_table(const Comparison& comparison, const Objective& objective,
                  const std::function<double(std::size_t)>& whole) {
  std::vector<std::string> row{comparison.join.row_bytes == 0 ? "memory (tuples)" : "memory"};
  for (const std::size_t memory : comparison.memories)
    row.push_back(spell_memory(memory, comparison.join.row_bytes));
  Table table(std::exchange(row, {}));
  for (const ComparedRun& run : comparison.runs) {
    const Moments& made = run.*objective.made;
    const double spread =
        objective.of_exact != nullptr
            ? (run.*objective.of_exact).deviation() * static_cast<double>(comparison.join.exact.results)
            : made.deviation();
    if (row.empty()) row.push_back(run.policy + (run.sees_future ? " *" : ""));
    row.push_back(percent(share(made.mean(), whole(run.memory))));
    if (spread > 0 && whole(run.memory) > 0)
      row.back() += fmt::format(" ±{:.1f}", 100 * spread / whole(run.memory));
    if (row.size() > comparison.memories.size()) table.add(std::exchange(row, {}));
  }
  return table;
}

// The same against the exact join, with the optimum below: one row if it is exact, and otherwise both ends.
std::string kept_table(const Comparison& comparison, const Objective& objective, double exact) {
  Table table = share_table(comparison, objective, [&](std::size_t /*memory*/) { return exact; });
  const auto add_optimum = [&](const char* name, double Range::*end) {
    std::vector<std::string> row{name};
    for (const std::size_t memory : comparison.memories) {
      const bool is_known = bound_at(comparison, memory) != nullptr;
      row.push_back(is_known ? percent(share(optimum_at(comparison, objective, memory).*end, exact)) : "-");
    }
    table.add(row);
  };
  if (std::ranges::any_of(comparison.bounds,
                          [&](const Bound& bound) { return objective.optimum(bound).gap() > 0; })) {
    add_optimum("optimum, at least *", &Range::lower);
    add_optimum("optimum, at most *", &Range::upper);
  } else if (!comparison.bounds.empty()) {
    add_optimum("optimum *", &Range::upper);
  }
  return table.text();
}

std::string tables(const Comparison& comparison) {
  const ExactJoin& exact = comparison.join.exact;
  if (exact.results == 0) return "With no results to lose, there is nothing to compare.\n";
  std::string text = "\nRecall: the share of the exact results that each policy keeps\n" +
                     kept_table(comparison, kResults, static_cast<double>(exact.results));
  if (!comparison.bounds.empty()) {
    const auto most = [&](std::size_t memory) { return optimum_at(comparison, kResults, memory).upper; };
    text += "\nShare of the optimum: results kept, against the most that this memory allows\n" +
            share_table(comparison, kResults, most).text();
  }
  if (exact.importance) {
    text += "\nImportance: the share kept of the exact join's, each result being worth its smaller weight\n" +
            kept_table(comparison, kImportance, *exact.importance);
  }
  if (exact.complete_results) {
    text += "\nIntegrity: recall times the mean completeness of the results made\n" +
            kept_table(comparison, kIntegrity, static_cast<double>(exact.results));
  }
  return text;
}

std::string footnotes(const Comparison& comparison) {
  if (comparison.join.exact.results == 0) return "";
  std::string text;
  if (!comparison.bounds.empty() || std::ranges::any_of(comparison.runs, &ComparedRun::sees_future)) {
    text += "* sees the future, so it is a yardstick and cannot be deployed\n";
  }
  if (!comparison.bounds.empty()) {
    text += (comparison.sampling ? "Within the samples: " : "") +
            gap_verdict(comparison.bounds, comparison.spec.bound.stop.gap);
  }
  if (comparison.spec.seeds > 1) {
    text +=
        fmt::format("Means over {} seeds; ± is their standard deviation, in points\n", comparison.spec.seeds);
  }
  return text.empty() ? text : "\n" + text;
}

void mark_as_estimates(const Sampling& sampling, Report& report) {
  report.text += fmt::format(
      "These and all below are estimates for the whole trace, from {} of {:.3g}% of the keys each.\n"
      "Among the samples, the exact results vary by ±{} and the peak by ±{}.\n",
      count_of(sampling.samples, "sample"), 100 * sampling.share,
      with_commas(rounded(sampling.exact_results.deviation())),
      with_commas(rounded(sampling.exact_peak.deviation())));
  Json& json = *report.json;
  json["sample"] = {{"share", sampling.share}, {"seeds", sampling.samples}};
  json["exact"]["spread"] = {{"results", sampling.exact_results.deviation()},
                             {"peak_memory", sampling.exact_peak.deviation()}};
  json["exact"]["estimate"] = true;
  for (const char* rows : {"bounds", "runs"}) {
    for (Json& row : json[rows]) row["estimate"] = true;
  }
}

Json run_json(const Comparison& comparison, const ComparedRun& run) {
  const auto exact = static_cast<double>(comparison.join.exact.results);
  Json json{
      {"policy", run.policy},
      {"memory", run.memory},
      {"results", count_or_mean(run.results.mean())},
      {"recall", nullable(share(run.results.mean(), exact))},
      {"of_optimum", nullable(share(run.results.mean(), optimum_at(comparison, kResults, run.memory).upper))},
      {"archive", count_or_mean(run.archive.mean())},
      {"peak_memory", run.peak_memory},
      {"mean_memory", run.mean_memory.mean()},
      {"statistics_bytes", run.statistics_bytes},
      {"ns_per_event", run.ns_per_event.mean()},
      {"sees_future", run.sees_future},
      {"partitions", comparison.spec.partitions}};
  if (comparison.join.exact.importance) {
    json["importance"] = run.importance.mean();
    json["importance_of_optimum"] =
        nullable(share(run.importance.mean(), optimum_at(comparison, kImportance, run.memory).upper));
  }
  if (comparison.join.exact.complete_results) {
    json["integrity"] = nullable(share(run.complete_results.mean(), exact));
    json["integrity_of_optimum"] =
        nullable(share(run.complete_results.mean(), optimum_at(comparison, kIntegrity, run.memory).upper));
  }
  if (comparison.join.row_bytes > 0) {
    json["memory_bytes"] =
        count_or_mean(static_cast<double>(run.memory) * static_cast<double>(comparison.join.row_bytes));
  }
  if (comparison.spec.seeds > 1) {
    json["seeds"] = comparison.spec.seeds;
    json["spread"] = {{"results", run.results.deviation()}, {"recall", run.recall.deviation()}};
    if (comparison.join.exact.complete_results) json["spread"]["integrity"] = run.integrity.deviation();
  }
  return json;
}

}  // namespace

Report compare_report(const Comparison& comparison) {
  Report report = summary_report(comparison.join);
  Json& json = *report.json;
  json["bounds"] = bounds_json(comparison.bounds, comparison.join.exact, comparison.spec.bound.stop.gap);
  json["runs"] = Json::array();
  for (const ComparedRun& run : comparison.runs) json["runs"].push_back(run_json(comparison, run));
  if (comparison.sampling) mark_as_estimates(*comparison.sampling, report);
  report.text += tables(comparison);
  add_sizing(comparison, report);
  report.text += footnotes(comparison);
  return report;
}

}  // namespace spillway
