// A plain interface to LEMON. It must stay valid C++17, as which LEMON has to be compiled.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace spillway::offline {

struct Arc {
  int from;
  int to;
  int capacity;
  std::int64_t cost;
};

// `supply` units must flow from `source` to `sink`.
struct Network {
  int nodes = 0;
  int source = 0;
  int sink = 0;
  int supply = 0;
  std::vector<Arc> arcs{};
};

enum class FlowAlgorithm { BySize, NetworkSimplex, CostScaling };

struct Flow {
  std::int64_t cost = 0;
  std::vector<int> on_arc{};
};

Flow min_cost_flow(const Network& network, FlowAlgorithm algorithm);

// The most that a set of nodes can weigh, if with each node it has every one that the node needs. It is found
// by one minimum cut (Picard, 1976). `needs` are in order of the needing node, and the positive weights sum
// to under 2^62.
std::int64_t heaviest_closure(const std::vector<std::int64_t>& weights,
                              const std::vector<std::pair<int, int>>& needs);

}  // namespace spillway::offline
