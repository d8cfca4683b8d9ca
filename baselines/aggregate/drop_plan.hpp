// Where to drop when several queries share filters (Babcock, Datar and Motwani, 2004). The filters form a
// tree with a query at each leaf. A shared segment runs at the largest rate below it, and the drops sit at
// the root and just after each split, so that no filter works on a tuple that no query wants.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <spillway/baselines/aggregate/group_rates.hpp>

namespace spillway {

// A filter or a query. Parents come before their children.
struct PlanNode {
  std::optional<std::size_t> parent{};
  double work = 0;                // that it would do if nothing were dropped
  std::optional<double> score{};  // for a query, its C
};

enum class DropPlace : bool { AtSplits, AtQueries };

// The share of its tuples that each node takes when the queries' rates are `factor` × score.
inline std::vector<double> rates_at(std::span<const PlanNode> nodes, double factor, double least,
                                    DropPlace place) {
  std::vector<double> rates(nodes.size(), place == DropPlace::AtSplits ? 0 : 1);
  for (std::size_t at = nodes.size(); at-- > 0;) {
    const auto& [parent, work, score] = nodes[at];
    if (score) rates[at] = std::clamp(factor * *score, least, 1.0);
    if (parent) rates[*parent] = std::max(rates[*parent], rates[at]);
  }
  return rates;
}

// The rates that do `share` of all the work, with the same bound on every query's relative error. Each query
// keeps a hundredth of that share at least.
inline std::vector<double> plan_drops(std::span<const PlanNode> nodes, double share, DropPlace place) {
  const double least = std::min(share, 1.0) / 100;
  double total = 0;
  for (const PlanNode& node : nodes) total += node.work;
  const double factor = factor_that_spends(share * total, 1, [&](double tried) {
    const std::vector<double> rates = rates_at(nodes, tried, least, place);
    double work = 0;
    for (std::size_t at = 0; at < nodes.size(); ++at) work += nodes[at].work * rates[at];
    return work;
  });
  return rates_at(nodes, factor, share >= 1 ? 1 : least, place);
}

}  // namespace spillway
