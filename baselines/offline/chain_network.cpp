#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/chain_network.hpp>

namespace spillway::offline {

ChainNetwork::ChainNetwork(const Problem& problem, const Piece& piece, Chains chains) : piece_(piece) {
  const int steps = static_cast<int>(piece.steps());
  network_ = {.nodes = steps + 1, .source = 0, .sink = steps, .supply = static_cast<int>(piece.memory)};
  for (int node = 0; node < steps; ++node) network_.arcs.push_back({node, node + 1, network_.supply, 0});

  const auto candidates = piece.candidates;
  for (std::size_t first = 0, end = 1; first < candidates.size(); first = end++) {
    while (end < candidates.size() && share_a_chain(candidates[end - 1], candidates[end], chains)) ++end;
    add_chain(problem, first, end);
  }
}

// The flow through a stop says how many tuples are held there, and the newest are as good as any.
Stays ChainNetwork::stays(std::span<const int> flow_on_arc) const {
  Stays stays(piece_.candidates.size());
  std::size_t settled = stays.size();
  for (std::size_t at = stops_.size(); at-- > 0;) {
    const Stop& stop = stops_[at];
    std::size_t held = 0;
    for (std::size_t arc = stop.first_arc; arc < stop.end_arc; ++arc) {
      held += static_cast<std::size_t>(flow_on_arc[arc]);
    }
    settled = std::min(settled, stop.candidates_end);
    for (; settled > stop.candidates_end - held; --settled) {
      stays[settled - 1] = stop.partners_end - piece_.candidates[settled - 1].partners.first;
    }
  }
  return stays;
}

void ChainNetwork::add_chain(const Problem& problem, std::size_t first, std::size_t end) {
  const auto candidates = piece_.candidates;
  std::size_t oldest_alive = first;
  std::size_t arrived = first;
  Place partner = candidates[first].partners.first;
  while (oldest_alive < end) {
    const Position position = piece_.position_at[partner];
    Place partners_end = partner + 1;
    while (partners_end < candidates[oldest_alive].partners.end &&
           piece_.position_at[partners_end] == position) {
      ++partners_end;
    }
    const std::int64_t cost =
        -static_cast<std::int64_t>(problem.gain(candidates[first].place, {partner, partners_end}));
    const int node = network_.nodes++;
    const std::size_t first_arc = network_.arcs.size();

    if (arrived > oldest_alive) {
      network_.arcs.push_back({node - 1, node, static_cast<int>(arrived - oldest_alive), cost});
    }
    for (; arrived < end && candidates[arrived].partners.first == partner; ++arrived) {
      add_entry({timeline(candidates[arrived].position), node, 1, cost});
    }
    stops_.push_back({partners_end, arrived, first_arc, network_.arcs.size()});
    network_.arcs.push_back({node, timeline(position), static_cast<int>(arrived - oldest_alive), 0});

    partner = partners_end;
    while (oldest_alive < end && candidates[oldest_alive].partners.end == partner) ++oldest_alive;
  }
}

void ChainNetwork::add_entry(const Arc& entry) {
  Arc& last = network_.arcs.back();
  if (last.from == entry.from && last.to == entry.to) {
    ++last.capacity;
  } else {
    network_.arcs.push_back(entry);
  }
}

std::uint64_t count_arcs(const Piece& piece, Chains chains) {
  std::uint64_t stops = 0;
  for (std::size_t at = 0; at < piece.candidates.size(); ++at) {
    const Candidate& candidate = piece.candidates[at];
    const bool continues = at > 0 && share_a_chain(piece.candidates[at - 1], candidate, chains);
    stops += candidate.partners.end -
             (continues ? piece.candidates[at - 1].partners.end : candidate.partners.first);
  }
  return piece.steps() + piece.candidates.size() + 2 * stops;
}

Solution solve_by_flow(const Problem& problem, const Piece& piece, Chains chains, FlowAlgorithm algorithm) {
  if (piece.memory == 0) return {0, Stays(piece.candidates.size())};
  const ChainNetwork network(problem, piece, chains);
  // Cost scaling multiplies costs by the number of nodes, which weights leave no room for.
  const Flow flow =
      min_cost_flow(network.network(), problem.is_weighted() ? FlowAlgorithm::NetworkSimplex : algorithm);
  return {static_cast<Gain>(-flow.cost), network.stays(flow.on_arc)};
}

}  // namespace spillway::offline
