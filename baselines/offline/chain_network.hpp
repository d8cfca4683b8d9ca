// The optimum of a piece as a min-cost flow. A unit of flow is a slot: it idles along a timeline, or
// leaves it at a tuple's arrival, runs along a chain of that tuple's partners, and comes back.
// docs/bounds.md shows why this is exact.
#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/baselines/offline/min_cost_flow.hpp>
#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {

enum class Chains {
  // Tuples of one side and key share a chain. Right only where the newest of them is never worse.
  PerKey,
  PerTuple,
};

// The smallest network that is exact for the problem.
Chains chains_for(const Problem& problem);

// An upper limit on the network's arcs, found without building it.
std::uint64_t count_arcs(const Piece& piece, Chains chains);

struct FlowSolution {
  std::uint64_t results = 0;
  Stays stays;
};

FlowSolution solve_by_flow(const Piece& piece, Chains chains,
                           FlowAlgorithm algorithm = FlowAlgorithm::BySize);

}  // namespace spillway::offline
