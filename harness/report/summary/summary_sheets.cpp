#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/summary/summary_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// So many fit the width of a page.
constexpr std::size_t kMaxTracesPerSheet = 6;

// A plain number is shown to four digits of `mean`, so that a margin ends where its mean does.
std::string format_beside(const Measure& measure, double value, double mean) {
  if (measure.unit == Unit::PerSecond && value >= 1e5) return fmt::format("{:.3g}M", value / 1e6);
  if (value < 0 && (measure.unit == Unit::Count || measure.unit == Unit::Bytes)) return format_figure(value);
  const bool is_moderate = std::abs(mean) >= 1e-4 && std::abs(mean) < 1e12;
  if (measure.unit != Unit::Amount || !is_moderate) return format_score(measure, value);
  const int decimals = std::max(0, 3 - static_cast<int>(std::floor(std::log10(std::abs(mean)))));
  return group_thousands(fmt::format("{:.{}f}", value, decimals));
}

std::string format_mean(const Measure& measure, double mean) { return format_beside(measure, mean, mean); }

std::string marks_of(const CellFigure& cell) {
  return fmt::format("{}{}", cell.status() == std::string_view("partial") ? " †" : "",
                     cell.is_over_rate ? " ‡" : "");
}

std::string format_cell(const CellFigure& cell, const Measure& measure) {
  if (!cell.mean) return cell.status();
  std::string text = format_mean(measure, *cell.mean);
  if (cell.key->policy == kOptimum)
    return cell.at_most ? text + " to " + format_mean(measure, *cell.at_most) : text;
  if (cell.at_most) text.insert(0, "≥");
  const double margin = cell.high.value_or(*cell.mean) - *cell.mean;
  if (cell.seeds == 1 && cell.low && cell.high) {
    text += fmt::format(" ({} to {})", format_mean(measure, *cell.low), format_mean(measure, *cell.high));
  } else if (margin > 1e-9 * std::abs(*cell.mean)) {
    text += " ±" + (measure.unit == Unit::Share ? fmt::format("{:.1f}", 100 * margin)
                                                : format_beside(measure, margin, *cell.mean));
  }
  return text + marks_of(cell);
}

std::string format_ratio(const CellFigure& cell, const ResultSummary& summary) {
  if (!cell.mean) return cell.status();
  if (cell.against == nullptr) return "no baseline";
  const bool takes_best = summary.spec.baseline == kBestPublished;
  return (cell.ratio ? format_standing(summary, cell.ratio) : "baseline 0") +
         (takes_best && cell.ratio ? " × " + summary.policy_of(*cell.against) : "") + marks_of(cell);
}

std::string title_of(const Measure& measure) {
  std::string title = measure.title.empty() ? heading_of(measure) : std::string(measure.title);
  if (measure.title.empty()) title[0] = static_cast<char>(std::toupper(title[0]));
  return title;
}

std::string baseline_words(const ResultSummary& summary) {
  return summary.spec.baseline == kBestPublished ? "the best published policy in each cell"
                                                 : summary.spec.baseline;
}

// The heading of the sizes' column, or nothing if they are of several kinds.
std::string size_heading(std::span<const CellFigure* const> cells) {
  std::set<std::string> headings;
  for (const CellFigure* cell : cells) {
    const GridSize::Kind kind = cell->key->size.kind;
    if (kind != GridSize::Kind::Unknown) headings.emplace(kind < GridSize::Kind::Load ? "memory" : "load");
  }
  return headings.size() == 1 ? *headings.begin() : "size";
}

bool sees_future(const CellFigure& cell) {
  return cell.key->policy == kOptimum || cell.any_run_has("sees_future", true);
}

bool competes(const CellFigure& cell) { return !sees_future(cell) && !cell.is_over_rate; }

using CellsByColumn = std::map<std::size_t, const CellFigure*>;
using CellsByPolicy = std::map<std::size_t, CellsByColumn>;

// By column, where at least two policies compete.
std::map<std::size_t, double> best_means(const CellsByPolicy& by_policy, Better better) {
  std::map<std::size_t, std::vector<double>> means;
  for (const auto& [policy, by_column] : by_policy) {
    for (const auto& [column, cell] : by_column) {
      if (const std::optional<double> mean = cell->mean; mean && competes(*cell))
        means[column].push_back(*mean);
    }
  }
  std::map<std::size_t, double> best;
  for (const auto& [column, own] : means) {
    if (own.size() > 1 && better != Better::Neither)
      best[column] = better == Better::Less ? std::ranges::min(own) : std::ranges::max(own);
  }
  return best;
}

void add_section(const GridSize& size, const CellsByPolicy& by_policy, const ResultSummary& summary,
                 bool shows_ratios, Sheet& sheet) {
  const std::map<std::size_t, double> best =
      best_means(by_policy, shows_ratios ? Better::Neither : summary.measure().better);
  for (const auto& [policy, by_column] : by_policy) {
    const CellFigure& first = *by_column.begin()->second;
    Sheet::Row row{std::vector<std::string>(sheet.heading.size(), "-"),
                   std::vector<bool>(sheet.heading.size()), policy == by_policy.begin()->first};
    row.cells[0] = row.starts_section ? size.label : "";
    row.cells[1] = summary.policy_of(first) + (sees_future(first) ? " *" : "");
    for (const auto& [column, cell] : by_column) {
      row.cells[column] = shows_ratios ? format_ratio(*cell, summary) : format_cell(*cell, summary.measure());
      row.is_best[column] = competes(*cell) && best.contains(column) && cell->mean == best.at(column);
    }
    sheet.rows.push_back(std::move(row));
  }
}

// The cells are those of a few traces. A row is a size and a policy.
Sheet cell_sheet(std::span<const CellFigure* const> cells, const ResultSummary& summary, bool shows_ratios) {
  const Measure& measure = summary.measure();
  Sheet sheet{shows_ratios
                  ? fmt::format("{}, as a ratio to {}", title_of(measure), baseline_words(summary))
                  : title_of(measure) + (measure.meaning.empty() ? "" : ": ") + std::string(measure.meaning),
              {size_heading(cells), "policy"},
              2};
  std::map<GridSize, CellsByPolicy> by_size;
  std::optional<std::size_t> last_trace;
  for (const CellFigure* cell : cells) {
    const auto& [trace, size, policy] = *cell->key;
    if (std::exchange(last_trace, trace) != trace) sheet.heading.push_back(summary.grid.traces[trace].name);
    if (shows_ratios && (policy == kOptimum || summary.policy_of(*cell) == summary.spec.baseline)) continue;
    by_size[size][policy][sheet.heading.size() - 1] = cell;
  }
  for (const auto& [size, by_policy] : by_size) add_section(size, by_policy, summary, shows_ratios, sheet);
  return sheet;
}

// Each sheet gets about as many traces.
void add_cell_sheets(const ResultSummary& summary, bool shows_ratios, std::vector<Sheet>& sheets) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < summary.cells.size(); ++at) {
    if (at == 0 || summary.cells[at]->key->trace != summary.cells[at - 1]->key->trace) starts.push_back(at);
  }
  const std::size_t traces = starts.size();
  const std::size_t parts = (traces + kMaxTracesPerSheet - 1) / kMaxTracesPerSheet;
  starts.push_back(summary.cells.size());
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = starts[part * traces / parts];
    const std::size_t end = starts[(part + 1) * traces / parts];
    sheets.push_back(cell_sheet(std::span(summary.cells).subspan(first, end - first), summary, shows_ratios));
  }
}

Sheet::Row standing_row(const Standing& standing, const ResultSummary& summary) {
  // The optimum cancels in a ratio.
  const auto at_least = [&](bool is_bracketed) { return is_bracketed && !summary.has_baseline() ? "≥" : ""; };
  const CellFigure* worst = standing.worst;
  const std::string& policy = summary.grid.policies[standing.policy];
  const bool is_baseline = policy == summary.spec.baseline;
  std::vector<std::string> cells{
      policy + (standing.sees_future ? " *" : "") + (standing.is_over_rate ? " ‡" : ""),
      with_commas(standing.cells) +
          (standing.cells < summary.places ? " of " + with_commas(summary.places) : ""),
      at_least(standing.is_bracketed) + format_standing(summary, standing.geometric_mean),
      at_least(worst != nullptr && worst->at_most) +
          format_standing(summary, worst != nullptr ? summary.value_of(*worst) : std::nullopt),
      worst != nullptr && !is_baseline
          ? summary.grid.traces[worst->key->trace].name + ", " + worst->key->size.label
          : "-"};
  if (!summary.has_baseline()) return {std::move(cells)};
  for (const std::size_t count : standing.outcomes) cells.push_back(is_baseline ? "-" : with_commas(count));
  const std::optional<double> p_value = is_baseline ? std::nullopt : standing.p_value;
  cells.push_back(p_value ? fmt::format("{:.2g}", *p_value) : "-");
  return {std::move(cells)};
}

Sheet policy_sheet(const ResultSummary& summary) {
  Sheet sheet{fmt::format("{} across the traces{}", title_of(summary.measure()),
                          summary.has_baseline() ? ", as a ratio to " + baseline_words(summary) : ""),
              {"policy", "cells", "geometric mean", "worst", "worst cell"}};
  if (summary.has_baseline()) sheet.heading.insert(sheet.heading.end(), {"wins", "ties", "losses", "p"});
  for (const Standing& standing : summary.standings) sheet.rows.push_back(standing_row(standing, summary));
  return sheet;
}

Sheet run_sheet(const ResultSummary& summary) {
  Sheet sheet{
      "Each run",
      {"experiment", "policy", size_heading(summary.cells), "seed", std::string(summary.measure().name)},
      2};
  for (const CellFigure* cell : summary.cells) {
    const auto add = [&](const std::string& seed, const std::string& value) {
      sheet.rows.push_back({{summary.grid.traces[cell->key->trace].name, summary.policy_of(*cell),
                             cell->key->size.label, seed, value}});
    };
    for (const SeedValue& own : cell->values) {
      add(own.seeds > 1 ? fmt::format("{} to {}", own.seed, own.seed + own.seeds - 1)
                        : std::to_string(own.seed),
          own.value ? format_mean(summary.measure(), *own.value) : "no value");
    }
    for (const StoredCall* call : cell->cell->unfinished)
      add(std::to_string(call->seed()), call->has_failed ? "failed" : "pending");
  }
  return sheet;
}

}  // namespace

std::string format_standing(const ResultSummary& summary, std::optional<double> value) {
  if (!value) return "-";
  if (!summary.has_baseline()) return format_mean(summary.measure(), *value);
  return std::abs(*value) >= 0.095 || *value == 0 ? fmt::format("{:.2f}", *value)
                                                  : fmt::format("{:.2g}", *value);
}

Sheets summary_sheets(const ResultSummary& summary, const SummaryTables& tables) {
  Sheets all{{}, summary_notes(summary, tables)};
  if (tables.runs) all.sheets.push_back(run_sheet(summary));
  if (tables.cells) add_cell_sheets(summary, false, all.sheets);
  if (tables.ratios) add_cell_sheets(summary, true, all.sheets);
  if (tables.policies && !summary.standings.empty()) all.sheets.push_back(policy_sheet(summary));
  return all;
}

}  // namespace spillway
