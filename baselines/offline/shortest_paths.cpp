#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

#include <spillway/baselines/offline/shortest_paths.hpp>

namespace spillway::offline {

ShortestPaths::ShortestPaths(const Network& network)
    : source_(static_cast<std::uint32_t>(network.source)),
      sink_(static_cast<std::uint32_t>(network.sink)),
      first_edge_(static_cast<std::size_t>(network.nodes) + 1),
      edges_(2 * network.arcs.size()),
      origins_(edges_.size()),
      potential_(static_cast<std::size_t>(network.nodes)),
      reached_by_(potential_.size()),
      flow_(network.arcs.size()) {
  for (const Arc& arc : network.arcs) {
    ++first_edge_[static_cast<std::size_t>(arc.from)];
    ++first_edge_[static_cast<std::size_t>(arc.to)];
  }
  std::partial_sum(first_edge_.begin(), first_edge_.end(), first_edge_.begin());
  for (std::uint32_t index = 0; index < network.arcs.size(); ++index) {
    const Arc& arc = network.arcs[index];
    const auto from = static_cast<std::uint32_t>(arc.from);
    const auto to = static_cast<std::uint32_t>(arc.to);
    const std::uint32_t forward = --first_edge_[from];
    const std::uint32_t backward = --first_edge_[to];
    edges_[forward] = {to, arc.capacity, arc.cost};
    edges_[backward] = {from, 0, -arc.cost};
    origins_[forward] = {backward, index, true};
    origins_[backward] = {forward, index, false};
  }
  set_first_potentials();
}

// Shortest distances, in topological order.
void ShortestPaths::set_first_potentials() {
  std::vector<std::uint32_t> unseen_arcs_in(potential_.size());
  for (const Edge& edge : edges_) unseen_arcs_in[edge.to] += edge.room > 0 ? 1 : 0;
  for (std::vector<std::uint32_t> ready{source_}; !ready.empty();) {
    const std::uint32_t node = ready.back();
    ready.pop_back();
    for (std::uint32_t at = first_edge_[node]; at < first_edge_[node + 1]; ++at) {
      const Edge& edge = edges_[at];
      if (edge.room == 0) continue;
      potential_[edge.to] = std::min(potential_[edge.to], potential_[node] + edge.cost);
      if (--unseen_arcs_in[edge.to] == 0) ready.push_back(edge.to);
    }
  }
}

// Dijkstra's search. Most reduced costs are zero, and nodes reached by those skip the heap.
void ShortestPaths::search() {
  using Reached = std::pair<std::int64_t, std::uint32_t>;
  std::priority_queue<Reached, std::vector<Reached>, std::greater<>> further;
  std::vector<std::uint32_t> as_near;
  distance_.assign(potential_.size(), INT64_MAX);
  distance_[source_] = 0;
  for (further.emplace(0, source_); !further.empty();) {
    const auto [distance, start] = further.top();
    further.pop();
    if (distance >= distance_[sink_]) return;
    if (distance == distance_[start]) as_near.push_back(start);
    while (!as_near.empty()) {
      const std::uint32_t node = as_near.back();
      as_near.pop_back();
      for (std::uint32_t at = first_edge_[node]; at < first_edge_[node + 1]; ++at) {
        const Edge& edge = edges_[at];
        const std::int64_t through = distance + edge.cost + potential_[node] - potential_[edge.to];
        if (edge.room == 0 || through >= distance_[edge.to]) continue;
        distance_[edge.to] = through;
        reached_by_[edge.to] = at;
        if (through == distance) {
          as_near.push_back(edge.to);
        } else {
          further.emplace(through, edge.to);
        }
      }
    }
  }
}

std::int64_t ShortestPaths::send_unit() {
  if (is_done_) return 0;
  search();
  const std::int64_t to_sink = distance_[sink_];
  for (std::size_t node = 0; node < potential_.size(); ++node)
    potential_[node] += std::min(distance_[node], to_sink);
  const std::int64_t saving = potential_[source_] - potential_[sink_];
  is_done_ = saving <= 0;
  if (is_done_) return 0;
  for (std::uint32_t node = sink_; node != source_;) {
    const Origin& origin = origins_[reached_by_[node]];
    --edges_[reached_by_[node]].room;
    ++edges_[origin.opposite].room;
    flow_[origin.arc] += origin.is_forward ? 1 : -1;
    node = edges_[origin.opposite].to;
  }
  return saving;
}

}  // namespace spillway::offline
