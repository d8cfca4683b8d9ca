// A plain interface to LEMON. It must stay valid C++17, as which LEMON has to be compiled.
#pragma once

#include <cstdint>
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

}  // namespace spillway::offline
