// A percentile of weighted tuples, with Woodruff's interval (1952): that of the share below the estimate,
// read back through the sample's own distribution. docs/aggregates.md gives the formulas.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/aggregate/ranked_values.hpp>
#include <spillway/core/aggregate/spread.hpp>
#include <spillway/core/support/distributions.hpp>

namespace spillway {

// As a pane holds it, in the order of arrival.
struct KeptValue {
  double value = 0;
  double weight = 1;  // of both stages
  float prior_weight = 1;
  std::uint8_t line = 0;
};

// Whether the exact percentile may well lie beyond every kept tuple on one side, where no interval can follow
// it. `share` is that side's part of the whole, and `side` sums the kept tuples on it.
inline bool may_lie_beyond(double share, const RankedValues::Sums& side, const RankedValues::Sums& all) {
  constexpr double kMaxChance = 0.04;
  if (side.doubt == 0) return false;
  const double weight = side.weight / static_cast<double>(side.count);
  // A side that is sampled densely counts as a larger sample, and so does one drawn from few tuples.
  const double draws =
      std::max(static_cast<double>(all.count), all.weight / weight) / std::sqrt(1 - 1 / weight);
  return std::pow(1 - share, draws) > kMaxChance;
}

// The variance of the weight below an estimate, where the tuples are evenly spread over one pane.
inline std::optional<double> variance_below(std::span<const KeptValue> kept, double estimate, double share,
                                            double if_independent) {
  constexpr std::uint64_t kEnoughForChanges = 8;
  Spread spread;
  bool tie_is_below = false;
  for (const KeptValue& tuple : kept) {
    if (tuple.value == estimate) tie_is_below = !tie_is_below;
    const bool is_below = tuple.value == estimate ? tie_is_below : tuple.value < estimate;
    spread.add(tuple.line, is_below ? 1 : 0, tuple.weight / tuple.prior_weight, tuple.prior_weight);
  }
  if (spread.chosen() < kEnoughForChanges) return std::nullopt;
  const double one_tuple = if_independent / static_cast<double>(spread.chosen());
  const double own = spread.variance(share) + one_tuple;
  // Balance holds only at thresholds near the estimate, so it is trusted for little.
  return (spread.is_balanced() ? std::min(own, 0.7 * if_independent) : own) + spread.earlier_variance(share);
}

// Sets the answer's value and interval. `spread` is the pane's tuples if they are evenly spread, or else
// empty.
inline void estimate_percentile(RankedValues& values, double share, Design design,
                                std::span<const KeptValue> spread, Answer& answer) {
  const RankedValues::Sums all = values.total();
  // 7% of 100 must reach the seventh value, however that product is rounded.
  const double rounding = 1 - 1e-15 * (all.doubt == 0 ? 1 : static_cast<double>(all.count));
  const auto at = [&](double wanted) { return values.first_to_reach(wanted * all.weight * rounding); };
  const auto [estimate, below] = at(share);
  answer.value = answer.low = answer.high = estimate;
  answer.margin = all.doubt == 0 && !rebuilds_series(design) ? std::optional(0.0) : std::nullopt;
  if (all.doubt <= 0) return;

  const RankedValues::Sums above{all.count - below.count, all.weight - below.weight, all.doubt - below.doubt};
  if (may_lie_beyond(share, below, all) || may_lie_beyond(1 - share, above.count > 0 ? above : all, all))
    return;
  double variance = (1 - share) * (1 - share) * below.doubt + share * share * above.doubt;
  variance = std::min(variance, variance_below(spread, estimate, share, variance).value_or(variance));
  // Half a tuple more allows for the steps of the sample's distribution.
  const RankedValues::Sums& tail = share > 0.5 && above.count > 0 ? above : below;
  const double reach =
      (kNormal95 * std::sqrt(variance) + 0.5 * tail.weight / static_cast<double>(tail.count)) / all.weight;
  answer.low = at(share - reach).value;
  answer.high = at(share + reach).value;
  answer.margin = (answer.high - answer.low) / 2;
}

}  // namespace spillway
