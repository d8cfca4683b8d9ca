// Policy by trace, and then each policy across the traces. docs/papers.md defines the figures.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/report/summary/cell_figures.hpp>

namespace spillway {

inline constexpr std::string_view kBestPublished = "best-published";

// Each list is empty for all that there are.
struct SummarySpec {
  const Measure* measure = nullptr;  // null for the first result's usual one
  std::string baseline{};
  std::vector<std::string> policies{};
  std::vector<std::string> experiments{};
  std::vector<std::string> sizes{};
};

// Which measure, and which cells.
SettingGroup selection_settings();
SummarySpec read_summary_spec(const Options& settings);

// Of its cells' means, or with a baseline of their ratios to it.
struct Standing {
  std::size_t policy;
  bool sees_future = false;
  bool is_bracketed = false;
  bool is_over_rate = false;  // in any cell
  std::size_t cells = 0;      // that count
  std::size_t zeros = 0;
  std::size_t negatives = 0;
  std::optional<double> geometric_mean{};
  std::optional<double> without_zeros{};
  const CellFigure* worst = nullptr;  // null too if neither direction is better
  std::array<std::size_t, 3> outcomes{};
  std::size_t traces = 0;  // in the paired test
  std::optional<double> p_value{};
};

// It points into the files, and into itself.
struct ResultSummary {
  // Throws UserError for a name in the specification that the files lack.
  ResultSummary(std::span<const ResultFile> files, SummarySpec asked_for);
  ResultSummary(const ResultSummary&) = delete;
  ResultSummary& operator=(const ResultSummary&) = delete;

  [[nodiscard]] const Measure& measure() const { return *spec.measure; }
  [[nodiscard]] bool has_baseline() const { return !spec.baseline.empty(); }
  [[nodiscard]] std::optional<double> value_of(const CellFigure& cell) const {
    return has_baseline() ? cell.ratio : cell.mean;
  }
  [[nodiscard]] std::string policy_of(const CellFigure& cell) const {
    return cell.key->policy == kOptimum ? "optimum" : grid.policies[cell.key->policy];
  }

  SummarySpec spec;
  std::vector<StoredCall> calls;
  Grid grid;
  std::vector<CellFigure> measured;
  std::vector<const CellFigure*> cells;  // those chosen, the optimum's too
  std::size_t places = 0;                // pairs of a trace and a size among them
  std::vector<std::string> left_out;     // the traces that lack the measure
  std::vector<Standing> standings;
};

// Sets what each cell has against the baseline.
void compare_with_baseline(std::span<CellFigure> cells, const ResultSummary& summary);
std::vector<Standing> standings_of(const ResultSummary& summary);

}  // namespace spillway
