#include <algorithm>
#include <cmath>

#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/report/summary/significance.hpp>
#include <spillway/harness/report/summary/summary.hpp>

namespace spillway {
namespace {

constexpr double kSignificant = 0.05;

bool is_better(double value, double other, const Measure& measure) {
  return measure.better == Better::Less ? value < other : value > other;
}

// Means of the same values may differ in their last bits.
double difference_of(double value, double other) {
  return std::abs(value - other) <= 1e-12 * std::abs(other) ? 0 : value - other;
}

// Empty unless both have the same seeds, each by itself.
std::vector<double> differences_by_seed(const CellFigure& cell, const CellFigure& baseline) {
  std::vector<double> differences;
  if (cell.values.size() != baseline.values.size()) return differences;
  for (std::size_t at = 0; at < cell.values.size(); ++at) {
    const SeedValue& own = cell.values[at];
    const SeedValue& other = baseline.values[at];
    if (own.seed != other.seed || own.seeds + other.seeds > 2 || !own.value || !other.value) return {};
    differences.push_back(difference_of(*own.value, *other.value));
  }
  return differences;
}

void compare(CellFigure& cell, const CellFigure& baseline, const Measure& measure) {
  if (!cell.mean || !baseline.mean || cell.key->policy == kOptimum) return;
  const double own = *cell.mean;
  const double other = *baseline.mean;
  cell.against = &baseline;
  if (other != 0) cell.ratio = own / other;
  bool differs = difference_of(cell.low.value_or(own), baseline.high.value_or(other)) > 0 ||
                 difference_of(cell.high.value_or(own), baseline.low.value_or(other)) < 0;
  if (const std::vector<double> differences = differences_by_seed(cell, baseline); differences.size() > 1) {
    cell.p_value = paired_t_p(differences);
    differs = cell.p_value < kSignificant;
  }
  if (differs) cell.outcome = is_better(own, other, measure) ? Outcome::Win : Outcome::Loss;
}

// One policy's cells, in the grid's order.
Standing standing_of(std::span<const CellFigure* const> cells, const ResultSummary& summary) {
  const Measure& measure = summary.measure();
  Standing standing{cells.front()->key->policy};
  Moments logs;
  std::map<std::size_t, Moments> by_trace;
  for (const CellFigure* cell : cells) {
    standing.sees_future = standing.sees_future || cell->any_run_has("sees_future", true);
    standing.is_bracketed = standing.is_bracketed || cell->at_most;
    standing.is_over_rate = standing.is_over_rate || cell->is_over_rate;
    if (cell->against != nullptr) {
      ++standing.outcomes.at(static_cast<std::size_t>(cell->outcome));
      // Unlike a ratio's logarithm, this is finite at zero. It ranks single ratios in the same order.
      const double own = cell->mean.value_or(0);
      const double other = cell->against->mean.value_or(0);
      const double difference = difference_of(own, other);
      by_trace[cell->key->trace].add(difference == 0 ? 0 : difference / (std::abs(own) + std::abs(other)));
    }
    const std::optional<double> value = summary.value_of(*cell);
    if (!value) continue;
    ++standing.cells;
    *value > 0 ? logs.add(std::log(*value)) : void(++(*value == 0 ? standing.zeros : standing.negatives));
    if (measure.better != Better::Neither &&
        (standing.worst == nullptr ||
         is_better(summary.value_of(*standing.worst).value_or(0), *value, measure)))
      standing.worst = cell;
  }
  if (standing.negatives == 0 && logs.count() > 0) standing.without_zeros = std::exp(logs.mean());
  if (standing.negatives == 0) standing.geometric_mean = standing.zeros > 0 ? 0 : standing.without_zeros;
  // A trace's sizes are not independent of each other, so each trace is one pair.
  std::vector<double> differences;
  differences.reserve(by_trace.size());
  for (const auto& [trace, moments] : by_trace) differences.push_back(moments.mean());
  standing.traces = differences.size();
  if (differences.size() > 1) standing.p_value = signed_rank_p(differences);
  return standing;
}

}  // namespace

void compare_with_baseline(std::span<CellFigure> cells, const ResultSummary& summary) {
  const Measure& measure = summary.measure();
  const bool takes_best = summary.spec.baseline == kBestPublished;
  if (measure.better == Better::Neither)
    refuse("`baseline`: neither more nor less {} is better, so nothing wins; leave it out", measure.name);
  bool has_any = false;
  for (auto first = cells.begin(), end = first; first != cells.end(); first = end) {
    const CellFigure* baseline = nullptr;
    for (; end != cells.end() && end->key->trace == first->key->trace && !(first->key->size < end->key->size);
         ++end) {
      const std::string policy = summary.policy_of(*end);
      const bool holds_to_rate = !end->is_over_rate && !end->any_run_has("by_time", true);
      const bool may_be =
          takes_best ? is_published(policy) && holds_to_rate : policy == summary.spec.baseline;
      if (may_be && end->mean &&
          (baseline == nullptr || is_better(*end->mean, baseline->mean.value_or(0), measure)))
        baseline = &*end;
    }
    if (baseline == nullptr) continue;
    has_any = true;
    for (CellFigure& cell : std::span(first, end)) compare(cell, *baseline, measure);
  }
  if (takes_best && !has_any)
    refuse(
        "`baseline` {}: no published policy that can be deployed has a value here; run one, or name another",
        kBestPublished);
}

std::vector<Standing> standings_of(const ResultSummary& summary) {
  std::vector<std::vector<const CellFigure*>> by_policy(summary.grid.policies.size());
  for (const CellFigure* cell : summary.cells) {
    if (cell->key->policy != kOptimum) by_policy[cell->key->policy].push_back(cell);
  }
  std::vector<Standing> standings;
  for (const auto& cells : by_policy) {
    if (!cells.empty()) standings.push_back(standing_of(cells, summary));
  }
  return standings;
}

}  // namespace spillway
