#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/diff/result_diff.hpp>
#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

using Kind = Change::Kind;

const char* verdict(Kind kind) {
  constexpr std::array kVerdicts{"same",       "better", "worse",    "not significant", "too few repetitions",
                                 "not tested", "added",  "vanished", "failed",          "pending"};
  return kVerdicts.at(static_cast<std::size_t>(kind));
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json change_json(const Change& change) {
  Json json{{"label", change.run.label},           {"measure", or_null(change.measure)},
            {"old", nullable(change.before)},      {"new", nullable(change.after)},
            {"change", nullable(change.relative)}, {"p_value", nullable(change.p_value)},
            {"verdict", verdict(change.kind)},     {"fails", change.fails},
            {"error", or_null(change.error)},      {"run", *change.run.fields}};
  if (change.adjusted) json["adjusted_change"] = *change.adjusted;
  return json;
}

std::string format_changed(std::optional<double> figure) {
  return figure && *figure >= 1000 && *figure < 1e15 ? with_commas(rounded(*figure)) : format_figure(figure);
}

std::string marked_verdict(const Change& change) {
  return fmt::format("{}{}", verdict(change.kind), change.fails ? " !" : "");
}

std::string figures_text(const std::vector<Change>& changes) {
  const bool has_tests =
      std::ranges::any_of(changes, [](const Change& one) { return one.p_value.has_value(); });
  std::vector<std::string> heading{"run", "measure", "verdict", "old", "new", "change"};
  const bool has_adjusted =
      std::ranges::any_of(changes, [](const Change& one) { return one.adjusted.has_value(); });
  if (has_adjusted) heading.emplace_back("adjusted");
  if (has_tests) heading.emplace_back("p");
  Table table(heading, 3);
  bool has_rows = false;
  for (const Change& change : changes) {
    if (change.measure.empty() || change.kind == Kind::Same) continue;
    std::vector<std::string> row{change.run.label,
                                 change.measure,
                                 marked_verdict(change),
                                 format_changed(change.before),
                                 format_changed(change.after),
                                 change.relative ? fmt::format("{:+.2f}%", *change.relative * 100) : "-"};
    if (has_adjusted) row.push_back(change.adjusted ? fmt::format("{:+.2f}%", *change.adjusted * 100) : "-");
    if (has_tests) row.push_back(change.p_value ? fmt::format("{:.2g}", *change.p_value) : "-");
    table.add(std::move(row));
    has_rows = true;
  }
  const char* legend =
      has_adjusted ? "\nadjusted  the change in the best speed that the machine's own change cannot explain\n"
                   : "";
  return has_rows ? "\n" + table.text() + legend : "";
}

std::string unmatched_text(const std::vector<Change>& changes) {
  Table table({"unmatched", "verdict"}, 2);
  std::string errors;
  bool has_rows = false;
  for (const Change& change : changes) {
    if (!change.measure.empty()) continue;
    table.add({change.run.label, marked_verdict(change)});
    if (!change.error.empty())
      errors += fmt::format("\n{} failed: {}\n", printable(change.run.label), printable(change.error));
    has_rows = true;
  }
  return has_rows ? fmt::format("\n{}{}", table.text(), errors) : "";
}

std::string summary(const ResultDiff& diff) {
  const auto figures = [&](Kind kind) {
    return std::ranges::count_if(diff.changes,
                                 [&](const Change& one) { return one.kind == kind && !one.measure.empty(); });
  };
  const auto unsure =
      figures(Kind::NotSignificant) + figures(Kind::TooFewRepetitions) + figures(Kind::NotTested);
  return fmt::format("{} matched. Figures: {} worse, {} better, {} the same{}.\n",
                     count_of(diff.matched_runs, "run"), figures(Kind::Worse), figures(Kind::Better),
                     figures(Kind::Same), unsure == 0 ? "" : fmt::format(", {} undecided", unsure));
}

}  // namespace

Report diff_report(const ResultDiff& diff) {
  Report report{.text = summary(diff), .json = std::make_shared<Json>(), .csv_of = "changes"};
  report.text += figures_text(diff.changes);
  report.text += unmatched_text(diff.changes);
  if (std::ranges::any_of(diff.changes, &Change::fails)) report.text += message("\n! fails `fail-on`\n");

  Json& json = *report.json;
  json["fail_on"] = nullable(diff.fail_on);
  json["passed"] = diff.failure().empty();
  json["matched"] = diff.matched_runs;
  Json& changes = json["changes"] = Json::array();
  for (const Change& change : diff.changes) changes.push_back(change_json(change));
  return report;
}

}  // namespace spillway
