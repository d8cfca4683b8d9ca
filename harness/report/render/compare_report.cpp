#include <algorithm>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// The optimum as a share, for the measures that have one.
std::optional<Range> optimum_of(const Measure& measure, const Bound& bound, const ExactJoin& exact) {
  const auto over = [](const Range& range, double whole) {
    return Range{range.lower / whole, range.upper / whole};
  };
  if (measure.name == "recall") return over(bound.results, static_cast<double>(exact.results));
  if (measure.name == "archive_share") {
    const auto alone = static_cast<double>(exact.alone);
    return over({archive_of(bound).lower - alone, archive_of(bound).upper - alone},
                std::max(static_cast<double>(exact.partnered.value_or(0)), 1.0));
  }
  if (measure.name == "integrity")
    return over(complete_results_of(bound), static_cast<double>(exact.results));
  if (measure.name == "importance_share") return over(importance_of(bound), exact.importance.value_or(1));
  return std::nullopt;
}

// One row if it is exact, and otherwise both ends.
void add_optimum(const Comparison& comparison, const Measure& measure, Table& table) {
  std::vector<std::string> lower{"optimum, at least *"};
  std::vector<std::string> upper{"optimum, at most *"};
  bool is_exact = true;
  for (const std::size_t memory : comparison.memories) {
    const Bound* bound = comparison.bound_at(memory);
    const std::optional<Range> range =
        optimum_of(measure, bound != nullptr ? *bound : Bound{}, comparison.join.exact);
    if (!range) return;
    lower.push_back(bound != nullptr ? percent(range->lower) : "-");
    upper.push_back(bound != nullptr ? percent(range->upper) : "-");
    is_exact = is_exact && range->gap() == 0;
  }
  if (is_exact) upper.front() = "optimum *";
  if (!is_exact) table.add(lower);
  table.add(upper);
}

// A row per policy and a column per size. Nothing if no run has the measure.
std::string measure_table(const Comparison& comparison, const Measure& measure) {
  std::vector<std::string> row{limit_name(comparison.join.rules)};
  for (const std::size_t memory : comparison.memories)
    row.push_back(format_memory(memory, comparison.join.rules));
  Table table(std::exchange(row, {}));
  bool has_values = false;
  for (const ComparedRun& run : comparison.runs) {
    const Scores::Entry* score = run.scores.find(&measure);
    if (score == nullptr) return "";
    has_values = has_values || score->value;
    if (row.empty()) row.push_back(run.policy + (run.sees_future ? " *" : ""));
    row.push_back(run.fits ? format_score(measure, score->value) : "no fit");
    if (score->spread > 0)
      row.back() += " ±" + (measure.unit == Unit::Share ? fmt::format("{:.1f}", 100 * score->spread)
                                                        : format_figure(score->spread));
    if (row.size() > comparison.memories.size()) table.add(std::exchange(row, {}));
  }
  if (comparison.bounds.empty() && !has_values && measure.name != "recall") return "";
  if (!comparison.bounds.empty()) add_optimum(comparison, measure, table);
  return fmt::format("\n{}: {}\n{}", measure.title, measure.meaning, table.text());
}

bool has_nothing_to_lose(const Comparison& comparison) {
  return comparison.join.exact.results == 0 && comparison.join.exact.unmatched == 0;
}

std::string tables(const Comparison& comparison) {
  if (has_nothing_to_lose(comparison)) return "With no results to lose, there is nothing to compare.\n";
  std::string text;
  for (const Measure& measure : kMeasures) {
    const ExactJoin& exact = comparison.join.exact;
    const bool repeats_recall = measure.name == "recall_of_all" && exact.kept_of_all == exact.results_of_all;
    if ((measure.shown & kInTable) != 0 && !repeats_recall) text += measure_table(comparison, measure);
  }
  return text;
}

std::string footnotes(const Comparison& comparison) {
  if (has_nothing_to_lose(comparison)) return "";
  std::string text;
  if (!comparison.bounds.empty() || std::ranges::any_of(comparison.runs, &ComparedRun::sees_future)) {
    text += "* sees the future, so it is only for comparison and cannot be deployed\n";
  }
  if (!std::ranges::all_of(comparison.runs, &ComparedRun::fits))
    text += "no fit: the policy's statistics, or the rows that wait, outgrow that budget by themselves\n";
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

Json cell_json(const WorstCell& cell) {
  return {{"window", cell.window},
          {"group", cell.group},
          {"exact", cell.exact},
          {"value", nullable(cell.value)},
          {"relative_error", nullable(cell.relative_error)}};
}

Json run_json(const Comparison& comparison, const ComparedRun& run) {
  Json json{{"policy", run.policy}, {"memory", run.memory}};
  // In parts, so that the columns of CSV stay where they are.
  put_scores(json, run.scores, kAsField, MeasureName("ns_per_event").measure());
  json.update({{"sees_future", run.sees_future}, {"partitions", comparison.spec.partitions}});
  put_scores(json, run.scores, kAsField, MeasureName("integrity_of_optimum").measure());
  const JoinRules& rules = comparison.join.rules;
  if (rules.limit_on == LimitOn::Footprint) {
    json.update({{"budget", run.memory}, {"fits", run.fits}});
  } else if (rules.knows_bytes()) {
    json["memory_bytes"] = count_or_mean(static_cast<double>(run.memory) *
                                         static_cast<double>(std::max<std::uint64_t>(rules.row_bytes, 1)));
  }
  if (comparison.join.query)
    json["aggregate"]["worst"] = run.worst_cell ? cell_json(*run.worst_cell) : Json();
  if (comparison.spec.seeds > 1) {
    json["seeds"] = comparison.spec.seeds;
    for (const Scores::Entry& score : run.scores.entries()) {
      if ((score.measure->shown & kWithSpread) != 0) field_of(json["spread"], *score.measure) = score.spread;
    }
  }
  put_scores(json, run.scores);
  if (run.results) json["results"] = *run.results;
  if (!comparison.sampling) put_seeds(json, run.scores);
  return json;
}

}  // namespace

Report compare_report(const Comparison& comparison, SettingStyle style) {
  Report report = summary_report(comparison.join);
  Json& json = *report.json;
  json["bounds"] = bounds_json(comparison.bounds, comparison.join.exact, comparison.spec.bound.stop.gap);
  json["runs"] = Json::array();
  for (const ComparedRun& run : comparison.runs) json["runs"].push_back(run_json(comparison, run));
  if (comparison.sampling) mark_as_estimates(*comparison.sampling, report);
  report.text += tables(comparison);
  add_sizing(comparison, report);
  report.text += footnotes(comparison);
  add_engines(comparison, report, style);
  add_latenesses(comparison, report);
  return report;
}

}  // namespace spillway
