// The optimum of a piece as a min-cost flow. A unit of flow is a slot: it idles along a timeline, or
// leaves it at a tuple's arrival, runs along a chain of that tuple's partners, and comes back.
// docs/bounds.md shows why this is exact.
#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/baselines/offline/min_cost_flow.hpp>
#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {

class ChainNetwork {
 public:
  // Its first arcs are the timeline's, whose capacity is the piece's memory.
  ChainNetwork(const Problem& problem, const Piece& piece, Chains chains);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] Stays stays(std::span<const int> flow_on_arc) const;

 private:
  // A chain's node: partners that arrive at one position and can be met by the same candidates.
  struct Stop {
    Place partners_end;
    std::size_t candidates_end;  // those before it have arrived
    std::size_t first_arc;       // the arcs into the node are [first_arc, end_arc)
    std::size_t end_arc;
  };

  [[nodiscard]] int timeline(Position position) const { return static_cast<int>(position - piece_.first); }
  void add_chain(const Problem& problem, std::size_t first, std::size_t end);
  void add_entry(const Arc& entry);

  Piece piece_;
  Network network_;
  std::vector<Stop> stops_;
};

// An upper limit on the network's arcs, found without building it.
std::uint64_t count_arcs(const Piece& piece, Chains chains);

Solution solve_by_flow(const Problem& problem, const Piece& piece, Chains chains, FlowAlgorithm algorithm);

}  // namespace spillway::offline
