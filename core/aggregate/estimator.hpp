// From a summary of weighted tuples to an answer. docs/aggregates.md gives the formulas.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/aggregate/spread.hpp>
#include <spillway/core/aggregate/summary.hpp>
#include <spillway/core/support/distributions.hpp>

namespace spillway {

// Eq. 1 of Klein et al., after Haas: the 95% error of the mean of `kept` tuples out of `count`.
inline double sampling_error(double variance, double kept, double count) {
  return kept < 1 ? 0 : kNormal95 * std::sqrt(variance / kept * std::max(1 - kept / count, 0.0));
}

// What the last stage of sampling adds to the variance of a pane's weighted sum about `centre`.
inline double spread_variance(const Summary& summary, const Spread& spread, bool is_mean, double centre,
                              double if_independent) {
  constexpr std::uint64_t kEnoughForChanges = 4;
  const auto kept = static_cast<double>(summary.kept);
  const double one_tuple = if_independent / static_cast<double>(spread.chosen());
  double variance = if_independent;
  if (spread.chosen() >= kEnoughForChanges) {
    // The pane may also end just before or just after a kept tuple, which is worth about one of them. Only a
    // mean of equal weights is spared that.
    const bool has_equal_weights = spread.chosen() == summary.kept && spread.is_even();
    double edge = has_equal_weights ? 0 : one_tuple;
    if (!is_mean) edge = std::pow(summary.total.value() / kept, 2);
    variance = std::min(variance, spread.variance(centre) + edge);
  }
  // The factors below are calibrated, so that intervals cover on smooth series, noise and heavy tails alike.
  if (is_mean && spread.is_tried()) variance *= 0.85;
  if (!spread.is_balanced()) return variance;
  // A balanced sum errs by its last tuple or two, and by the rounding of a tuple's share of four candidates.
  // Only a lone statistic has bands of its own values to absorb that, and the whole of the steering.
  const double rounding =
      spread.statistics() > 1 ? 0.4 : 0.02 + 0.04 * std::max(1 - 4 * kept / summary.count.value(), 0.0);
  const double mean = summary.total.value() / summary.count.value() - summary.origin;
  // Where most tuples stay, the odd one that goes still costs its whole size.
  const double whole = std::max(
      std::max(static_cast<double>(spread.chosen()), 0.45 * kept) / (summary.count.value() - kept), 1.0);
  return std::min(variance, whole * (rounding * summary.sampling.about(mean) +
                                     1.3 * static_cast<double>(spread.statistics()) * one_tuple));
}

// `spread` is null unless the summary is of one pane, over which its tuples are evenly spread.
inline std::optional<double> margin_of(const Summary& summary, Function function, Design design,
                                       const Spread* spread) {
  if (rebuilds_series(design) || function == Function::Min || function == Function::Max) return std::nullopt;
  if (summary.sampling.bb == 0) return 0.0;
  if (summary.kept < 2) return std::nullopt;

  const auto kept = static_cast<double>(summary.kept);
  const bool is_mean = function == Function::Avg;
  const double centre = (is_mean ? summary.total.value() / summary.count.value() : 0) - summary.origin;
  double variance = summary.sampling.about(centre) * (is_mean ? kept / (kept - 1) : 1);
  if (spread != nullptr && spread->is_usable()) {
    variance = std::min(variance, spread_variance(summary, *spread, is_mean, centre, variance) +
                                      spread->earlier_variance(centre));
  }
  return student_95(summary.kept - 1) * std::sqrt(variance) / (is_mean ? summary.count.value() : 1);
}

// Eq. 2, with Eq. 1 added in quadrature. A count has no error but that of sampling.
inline Quality quality_of(const Summary& summary, Function function, std::optional<double> margin) {
  const auto kept = static_cast<double>(summary.kept);
  const double count = summary.count.value();
  const double variance = summary.kept < 2 ? 0 : summary.plain.about(summary.plain.ab / kept) / (kept - 1);
  const double error = sampling_error(variance, kept, count);
  const double scale = function == Function::Sum ? count : 1;
  Quality quality = summary.quality.mean();
  quality.accuracy = function == Function::Count ? 0 : scale * quality.accuracy;
  quality.confidence = function == Function::Count
                           ? margin.value_or(0)
                           : scale * std::sqrt(quality.confidence * quality.confidence + error * error);
  return quality;
}

inline double value_of(const Summary& summary, Function function) {
  if (function == Function::Min) return summary.least;
  if (function == Function::Max) return summary.most;
  if (function != Function::Avg) return summary.total.value();
  if (summary.span > 0) return summary.area / summary.span;
  // Rounding must not carry a mean outside its values.
  return std::clamp(summary.total.value() / summary.count.value(), summary.least, summary.most);
}

inline Answer answer_of(Time window, std::uint32_t group, const Summary& summary, Function function,
                        Design design, const Spread* spread) {
  const std::optional<double> margin = margin_of(summary, function, design, spread);
  const double value = value_of(summary, function);
  return {window,
          group,
          summary.kept,
          summary.count.value(),
          value,
          margin,
          quality_of(summary, function, margin),
          value - margin.value_or(0),
          value + margin.value_or(0)};
}

}  // namespace spillway
