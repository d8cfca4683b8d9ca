#include <algorithm>
#include <array>
#include <bit>

#include <spillway/baselines/offline/best_exits.hpp>

namespace spillway::offline {

BestExits::BestExits(std::span<const std::uint32_t> weights, std::span<const std::uint32_t> by_weight,
                     std::span<const Cost> prices, PairWorth pair_worth, Cost unit)
    : weights_(weights),
      not_passed_(pair_worth == PairWorth::Smaller ? by_weight : by_weight.first(0)),
      unit_(unit),
      leaves_(std::bit_ceil(weights.size())),
      // The leaves past the last gain nothing and cost as much, so they never win.
      nodes_(2 * leaves_, Node{{}, {0, -prices.back()}, INT64_MAX, 0}) {
  for (std::uint32_t partner = 0; partner < weights.size(); ++partner) {
    const Line gain{unit, pair_worth == PairWorth::Mean ? weights[partner] * unit : 0};
    nodes_[leaves_ + partner] = {gain, gain + Line{0, -prices[partner]}, INT64_MAX, partner};
  }
  for (std::size_t at = leaves_; --at > 0;) combine(at);
}

void BestExits::combine(std::size_t at) {
  const Node& earlier = nodes_[2 * at];
  const Node& later = nodes_[2 * at + 1];
  const Line through_later = earlier.gains + later.best;
  Node& node = nodes_[at];
  node = {earlier.gains + later.gains, through_later, std::min(earlier.good_through, later.good_through),
          later.partner};
  const Cost lead = earlier.best.at(weight_) - through_later.at(weight_);
  if (lead < 0) return;
  node.best = earlier.best;
  node.partner = earlier.partner;
  if (const Cost closing = through_later.slope - earlier.best.slope; closing > 0)
    node.good_through = std::min(node.good_through, weight_ + lead / closing);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
void BestExits::refresh(std::size_t at) {
  if (nodes_[at].good_through >= weight_) return;
  if (at >= leaves_) {
    nodes_[at].good_through = INT64_MAX;
    return;
  }
  refresh(2 * at);
  refresh(2 * at + 1);
  combine(at);
}

void BestExits::raise_weight(std::uint32_t weight) {
  weight_ = weight;
  for (; !not_passed_.empty() && weights_[not_passed_.front()] < weight;
       not_passed_ = not_passed_.subspan(1)) {
    std::size_t at = leaves_ + not_passed_.front();
    const Line bend{-unit_, weights_[not_passed_.front()] * unit_};
    nodes_[at].gains = nodes_[at].gains + bend;
    nodes_[at].best = nodes_[at].best + bend;
    for (; at > 0 && nodes_[at].good_through >= 0; at /= 2) nodes_[at].good_through = -1;
  }
  refresh(1);
}

BestExits::Exit BestExits::best(std::uint32_t weight, std::uint32_t first, std::uint32_t end) {
  if (weight > weight_) raise_weight(weight);
  Exit best{INT64_MIN, first};
  Cost gains = 0;
  const auto take = [&](std::size_t at) {
    const Cost value = gains + nodes_[at].best.at(weight_);
    if (value > best.value) best = {value, nodes_[at].partner};
    gains += nodes_[at].gains.at(weight_);
  };
  std::array<std::size_t, 33> last_nodes{};
  std::size_t count = 0;
  for (std::size_t from = leaves_ + first, to = leaves_ + end; from < to; from /= 2, to /= 2) {
    if (from % 2 == 1) take(from++);
    if (to % 2 == 1) last_nodes[count++] = --to;
  }
  while (count > 0) take(last_nodes[--count]);
  return best;
}

}  // namespace spillway::offline
