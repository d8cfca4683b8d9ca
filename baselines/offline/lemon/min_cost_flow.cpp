#include <numeric>
#include <stdexcept>
#include <utility>

#include <lemon/cost_scaling.h>
#include <lemon/network_simplex.h>
#include <lemon/preflow.h>
#include <lemon/static_graph.h>

#include <spillway/baselines/offline/min_cost_flow.hpp>

namespace spillway::offline {
namespace {

using Graph = lemon::StaticDigraph;

// The simplex method is quicker on small networks, and its time then grows much faster.
constexpr std::size_t kMaxSimplexArcs = 60'000;

// A static graph numbers its arcs in order of their source.
std::vector<int> graph_ids(const Network& network) {
  std::vector<int> next(static_cast<std::size_t>(network.nodes) + 1);
  for (const Arc& arc : network.arcs) ++next[static_cast<std::size_t>(arc.from) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> ids;
  ids.reserve(network.arcs.size());
  for (const Arc& arc : network.arcs) ids.push_back(next[static_cast<std::size_t>(arc.from)]++);
  return ids;
}

template <class Solver>
Flow solve(const Network& network, int idle_nodes) {
  const std::vector<int> ids = graph_ids(network);
  std::vector<std::pair<int, int>> ends(ids.size());
  for (std::size_t arc = 0; arc < ids.size(); ++arc) {
    ends[static_cast<std::size_t>(ids[arc])] = {network.arcs[arc].from, network.arcs[arc].to};
  }
  Graph graph;
  graph.build(network.nodes + idle_nodes, ends.begin(), ends.end());
  Graph::ArcMap<int> capacities(graph);
  Graph::ArcMap<std::int64_t> costs(graph);
  for (std::size_t arc = 0; arc < ids.size(); ++arc) {
    capacities[Graph::arc(ids[arc])] = network.arcs[arc].capacity;
    costs[Graph::arc(ids[arc])] = network.arcs[arc].cost;
  }

  Solver solver(graph);
  solver.upperMap(capacities).costMap(costs);
  solver.stSupply(Graph::node(network.source), Graph::node(network.sink), network.supply);
  if (solver.run() != Solver::OPTIMAL) throw std::logic_error("a flow network has no solution");

  Flow flow;
  flow.cost = solver.totalCost();
  flow.on_arc.reserve(ids.size());
  for (const int id : ids) flow.on_arc.push_back(solver.flow(Graph::arc(id)));
  return flow;
}

}  // namespace

Flow min_cost_flow(const Network& network, FlowAlgorithm algorithm) {
  if (network.source == network.sink) return {0, std::vector<int>(network.arcs.size())};
  const bool by_simplex = algorithm == FlowAlgorithm::NetworkSimplex ||
                          (algorithm == FlowAlgorithm::BySize && network.arcs.size() <= kMaxSimplexArcs);
  if (by_simplex) return solve<lemon::NetworkSimplex<Graph, int, std::int64_t>>(network, 0);
  // CostScaling's price refinement has `factor` buckets per node, and does not check its index. Rounding
  // epsilon down lets a path climb almost twice that many, so the graph gets twice the nodes.
  return solve<lemon::CostScaling<Graph, int, std::int64_t>>(network, network.nodes);
}

std::int64_t heaviest_closure(const std::vector<std::int64_t>& weights,
                              const std::vector<std::pair<int, int>>& needs) {
  // The source feeds each positive node, and each negative one drains to the sink. The arcs stay sorted.
  const int nodes = static_cast<int>(weights.size());
  const int source = nodes;
  const int sink = nodes + 1;
  const auto weight_of = [&](int node) { return weights[static_cast<std::size_t>(node)]; };
  std::vector<std::pair<int, int>> ends;
  auto need = needs.begin();
  for (int node = 0; node < nodes; ++node) {
    for (; need != needs.end() && need->first == node; ++need) ends.push_back(*need);
    if (weight_of(node) < 0) ends.emplace_back(node, sink);
  }
  std::int64_t gains = 0;
  for (int node = 0; node < nodes; ++node) {
    if (weight_of(node) <= 0) continue;
    ends.emplace_back(source, node);
    gains += weight_of(node);
  }
  Graph graph;
  graph.build(nodes + 2, ends.begin(), ends.end());
  Graph::ArcMap<std::int64_t> capacities(graph);
  for (std::size_t arc = 0; arc < ends.size(); ++arc) {
    const auto [from, to] = ends[arc];
    capacities[Graph::arc(static_cast<int>(arc))] = from == source ? weight_of(to)
                                                    : to == sink   ? -weight_of(from)
                                                                   : gains;
  }
  lemon::Preflow<Graph, Graph::ArcMap<std::int64_t>> cut(graph, capacities, Graph::node(source),
                                                         Graph::node(sink));
  cut.runMinCut();
  return gains - cut.flowValue();
}

}  // namespace spillway::offline
