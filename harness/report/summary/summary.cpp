#include <algorithm>
#include <set>

#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/summary/summary.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const Measure& usual_measure(std::span<const StoredCall> calls) {
  const auto done =
      std::ranges::find_if(calls, [](const StoredCall& call) { return call.result != nullptr; });
  if (done == calls.end()) return *MeasureName("recall").measure();
  const std::string command = text_at(*done->result, "command");
  if (command.starts_with("bench") && !has_field(*done->result, "overload"))
    return *MeasureName("events_per_second").measure();
  return command.ends_with("aggregate") ? *MeasureName("error").measure() : *MeasureName("recall").measure();
}

bool has_any_value(std::span<const CellFigure> cells) {
  return std::ranges::any_of(
      cells, [](const CellFigure& cell) { return cell.mean && cell.key->policy != kOptimum; });
}

[[noreturn]] void refuse_measure(const ResultSummary& summary) {
  std::vector<std::string> names;
  for (const Measure& measure : kMeasures) {
    if (has_any_value(measure_cells(summary.grid, measure))) names.emplace_back(measure.name);
  }
  const std::string_view name = summary.measure().name;
  if (names.empty())
    refuse(
        "no run of these results has a value for {} or any other measure; check that their join has results",
        name);
  refuse("`measure`: no run of these results has a value for {}{}; they have {}", name,
         name.ends_with("of_optimum") ? message(", which `no-bound` leaves out") : "", joined(names, ", "));
}

void require_among(const std::vector<std::string>& wanted, const std::set<std::string>& known,
                   const char* setting_name, const char* what) {
  for (const std::string& name : wanted) {
    if (!known.contains(name))
      refuse("{}: these results have no {}; {}", setting(setting_name), in_quotes(name),
             suggest(name, std::vector(known.begin(), known.end()), what));
  }
}

void choose_cells(ResultSummary& summary) {
  const auto& [measure, baseline, policies, experiments, sizes] = summary.spec;
  const auto size_of = [](const CellFigure& cell) {
    return cell.key->size.label.substr(0, cell.key->size.label.find("×"));
  };
  std::set<std::string> known_policies;
  std::set<std::string> known_traces;
  std::set<std::string> known_sizes;
  for (const CellFigure& cell : summary.measured) {
    const Grid::Trace& trace = summary.grid.traces[cell.key->trace];
    known_policies.insert(summary.policy_of(cell));
    known_traces.insert({trace.name, trace.experiment});
    known_sizes.insert(size_of(cell));
  }
  require_among(policies, known_policies, "policies", "policies");
  require_among(experiments, known_traces, "experiment", "experiments");
  require_among(sizes, known_sizes, "sizes", "sizes");
  known_policies.erase("optimum");
  known_policies.emplace(kBestPublished);
  if (!baseline.empty()) require_among({baseline}, known_policies, "baseline", "baselines");

  const auto has = [](const std::vector<std::string>& wanted, const std::string& name) {
    return wanted.empty() || std::ranges::find(wanted, name) != wanted.end();
  };
  for (const Grid::Trace& trace : summary.grid.traces) {
    if (!known_traces.contains(trace.name) && experiments.empty()) summary.left_out.push_back(trace.name);
  }
  const CellKey* last = nullptr;
  for (const CellFigure& cell : summary.measured) {
    const Grid::Trace& trace = summary.grid.traces[cell.key->trace];
    if ((!has(experiments, trace.name) && !has(experiments, trace.experiment)) || !has(sizes, size_of(cell)))
      continue;
    if (cell.key->policy == kOptimum || has(policies, summary.policy_of(cell)))
      summary.cells.push_back(&cell);
    if (cell.key->policy == kOptimum) continue;
    if (last == nullptr || last->trace != cell.key->trace || last->size < cell.key->size) ++summary.places;
    last = cell.key;
  }
}

}  // namespace

SettingGroup selection_settings() {
  return {
      "Selection",
      {{"measure", "NAME", "any measure of a run (default: recall, error, or for bench events_per_second)"},
       {"policies", "A[,B]", "only these"},
       {"sizes", "S[,S]", "only these shares of the peak, such as 10%, or these loads"},
       {"experiment", "NAME", "only this experiment, or this trace of one; may be repeated"}}};
}

SummarySpec read_summary_spec(const Options& settings) {
  SummarySpec spec{.baseline = settings.text("baseline"),
                   .policies = settings.list("policies"),
                   .experiments = settings.all("experiment"),
                   .sizes = settings.list("sizes")};
  if (!settings.has("measure")) return spec;
  const std::string name = settings.text("measure");
  for (const Measure& measure : kMeasures) {
    // A column of CSV has an underscore for the dot.
    if (measure.name == name || joined(split(measure.name, '.'), "_") == name) spec.measure = &measure;
  }
  if (spec.measure == nullptr)
    refuse("`measure`: there is no measure {}; {}", in_quotes(name),
           suggest(name, names_of(kMeasures), "measures"));
  return spec;
}

ResultSummary::ResultSummary(std::span<const ResultFile> files, SummarySpec asked_for)
    : spec(std::move(asked_for)), calls(stored_calls(files)), grid(make_grid(calls)) {
  const bool is_asked_for = spec.measure != nullptr;
  if (!is_asked_for) spec.measure = &usual_measure(calls);
  measured = measure_cells(grid, measure());
  const auto has_run = [](const CellFigure& cell) {
    return !cell.cell->runs.empty() && cell.key->policy != kOptimum;
  };
  if (measured.empty() ||
      (is_asked_for && std::ranges::any_of(measured, has_run) && !has_any_value(measured)))
    refuse_measure(*this);
  choose_cells(*this);
  if (has_baseline()) compare_with_baseline(measured, *this);
  standings = standings_of(*this);
}

}  // namespace spillway
