#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/closure/gain_shares.hpp>
#include <spillway/baselines/offline/min_cost_flow.hpp>
#include <spillway/core/support/bytes.hpp>

namespace spillway::offline {
namespace {

// The surplus of the chain that starts here. `end` is moved past it.
Int128 chain_surplus(const Choices& choices, std::span<const Worth> balances, std::size_t& end) {
  Int128 sum = 0;
  Int128 best = 0;
  do {
    best = std::max(best, sum += balances[end]);
  } while (!choices.starts_chain(++end));
  return best;
}

// Some parts as one graph.
struct ClosureGraph {
  std::vector<Worth> weights;
  std::vector<std::pair<int, int>> needs;

  int add_node(Worth weight) {
    weights.push_back(weight);
    return static_cast<int>(weights.size()) - 1;
  }
};

// Calls `visit(gain's need, its part)`. The parts of a gain are whole, and sum to it.
template <class Visit>
void split_gain(const Choices& choices, std::span<const float> shares, std::size_t gain, Visit visit) {
  Worth left = kWholeGain;
  for (std::size_t need = choices.first_need[gain]; need < choices.first_need[gain + 1]; ++need) {
    const bool is_last = need + 1 == choices.first_need[gain + 1];
    const Worth part = is_last ? left : std::min(static_cast<Worth>(shares[need] * kWholeGain), left);
    visit(choices.needs[need], part);
    left -= part;
  }
}

}  // namespace

GainShares::GainShares(const Choices& choices)
    : choices_(choices),
      shares_(choices.needs.size()),
      incomes_(choices.all.size()),
      cost_ratios_(choices.all.size(), 1) {
  for (std::size_t gain = 0; gain < choices.gains(); ++gain) {
    const auto needs = choices.needs_of(gain);
    for (std::size_t at = 0; at < needs.size(); ++at)
      incomes_[needs[at]] += shares_[choices.first_need[gain] + at] = 1 / static_cast<float>(needs.size());
  }
}

// A choice that pays better than the one before it can be made only with that one, so the two are pooled.
void GainShares::find_cost_ratios(std::span<const float> costs) {
  constexpr float kTiny = 1e-9F;
  constexpr float kMostRatio = 1e4F;
  struct Pooled {
    float income;
    float cost;
    std::size_t first;
  };
  std::vector<Pooled> pools;
  for (std::size_t choice = 0; choice < costs.size();) {
    const float own = static_cast<float>(choices_.all[choice].worth) / kWholeGain;
    Pooled pool{std::exchange(incomes_[choice], 0) + own + kTiny, costs[choice], choice};
    for (; !pools.empty() && pool.income * pools.back().cost >= pools.back().income * pool.cost;
         pools.pop_back())
      pool = {pools.back().income + pool.income, pools.back().cost + pool.cost, pools.back().first};
    append(pools, pool);
    if (!choices_.starts_chain(++choice)) continue;
    for (std::size_t end = choice; !pools.empty(); pools.pop_back()) {
      const float ratio = std::clamp(pools.back().cost / pools.back().income, 1 / kMostRatio, kMostRatio);
      for (; end > pools.back().first; --end) cost_ratios_[end - 1] = ratio;
    }
  }
}

void GainShares::respond(std::span<const float> costs) {
  // So that a share can come back within a few rounds.
  constexpr float kLeastShare = 1e-3F;
  find_cost_ratios(costs);
  const std::uint32_t* const needs = choices_.needs.data();
  for (std::size_t gain = 0; gain < choices_.gains(); ++gain) {
    const std::size_t first = choices_.first_need[gain];
    const std::size_t end = choices_.first_need[gain + 1];
    const float least = kLeastShare / static_cast<float>(end - first);
    float sum = 0;
    for (std::size_t need = first; need < end; ++need)
      sum += shares_[need] = std::max(shares_[need], least) * cost_ratios_[needs[need]];
    const float scale = 1 / sum;
    for (std::size_t need = first; need < end; ++need) incomes_[needs[need]] += shares_[need] *= scale;
  }
}

Int128 GainShares::surplus(std::span<const Worth> costs, bool cuts) const {
  // A cut's time grows faster than its graph.
  constexpr std::size_t kMostArcs = 100'000;
  constexpr std::size_t kArcsInGraph = 2000;
  std::vector<Worth> balances(costs.size());
  for (std::size_t choice = 0; choice < costs.size(); ++choice)
    balances[choice] = choices_.all[choice].worth - costs[choice];
  for (std::size_t gain = 0; gain < choices_.gains(); ++gain)
    split_gain(choices_, shares_, gain, [&](std::uint32_t choice, Worth part) { balances[choice] += part; });

  // The gains of a large problem keep their split unless it is in doubt whether they pay.
  std::vector<std::uint32_t> doubtful;
  for (std::uint32_t gain = 0; cuts && gain < choices_.gains(); ++gain) {
    constexpr float kDoubt = 1.2F;
    float ratio = 0;
    for (const std::uint32_t need : choices_.needs_of(gain)) ratio = std::max(ratio, cost_ratios_[need]);
    if (choices_.needs.size() <= kMostArcs || (ratio < kDoubt && ratio > 1 / kDoubt))
      doubtful.push_back(gain);
  }
  // Each part has a minimum cut of its own.
  const std::vector<std::uint32_t> part_of = tied_parts(choices_, doubtful);
  // By a part's first choice: its arcs, and then its graph from 1, or 0 if it gets no cut.
  std::vector<std::size_t> graph_of(costs.size());
  for (const std::uint32_t gain : doubtful)
    graph_of[part_of[choices_.needs_of(gain).front()]] += choices_.needs_of(gain).size();
  std::vector<ClosureGraph> graphs(2);
  for (std::size_t arcs = 0; std::size_t & part : graph_of) {
    if (part > kMostArcs) part = 0;
    if (part == 0) continue;
    arcs += part;
    if (arcs > kArcsInGraph) {
      graphs.emplace_back();
      arcs = part;
    }
    part = graphs.size() - 1;
  }
  const auto graph_with = [&](std::size_t choice) { return graph_of[part_of[choice]]; };
  std::erase_if(doubtful,
                [&](std::uint32_t gain) { return graph_with(choices_.needs_of(gain).front()) == 0; });
  for (const std::uint32_t gain : doubtful)
    split_gain(choices_, shares_, gain, [&](std::uint32_t choice, Worth part) { balances[choice] -= part; });

  Int128 surplus = 0;
  std::vector<int> node_of(costs.size());
  for (std::size_t choice = 0; choice < costs.size();) {
    if (graph_with(choice) == 0) {
      surplus += chain_surplus(choices_, balances, choice);
      continue;
    }
    ClosureGraph& graph = graphs[graph_with(choice)];
    const int node = node_of[choice] = graph.add_node(balances[choice]);
    if (!choices_.starts_chain(choice++)) graph.needs.emplace_back(node, node - 1);
  }
  for (const std::uint32_t gain : doubtful) {
    ClosureGraph& graph = graphs[graph_with(choices_.needs_of(gain).front())];
    const int node = graph.add_node(kWholeGain);
    for (const std::uint32_t need : choices_.needs_of(gain)) graph.needs.emplace_back(node, node_of[need]);
  }
  for (const ClosureGraph& graph : graphs) surplus += heaviest_closure(graph.weights, graph.needs);
  return surplus;
}

}  // namespace spillway::offline
