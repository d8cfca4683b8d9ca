#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/min_cost_flow.hpp>

namespace spillway::offline {

// Min-cost flow by successive shortest paths, one unit at a time, so that the flow is the cheapest for
// every supply on the way. LEMON has no way to stop between units. The network must have no cycles.
class ShortestPaths {
 public:
  explicit ShortestPaths(const Network& network);

  // Sends one more unit if that lowers the cost, and returns by how much. The savings never rise.
  std::int64_t send_unit();

  [[nodiscard]] std::span<const int> flow_on_arc() const { return flow_; }

 private:
  // An arc of the residual network.
  struct Edge {
    std::uint32_t to;
    std::int32_t room;
    std::int64_t cost;
  };

  struct Origin {
    std::uint32_t opposite;  // the edge that undoes this one
    std::uint32_t arc;
    bool is_forward;
  };

  void set_first_potentials();
  void search();

  std::uint32_t source_;
  std::uint32_t sink_;
  std::vector<std::uint32_t> first_edge_;  // by node
  std::vector<Edge> edges_;
  std::vector<Origin> origins_;
  std::vector<std::int64_t> potential_;  // by node; they keep every reduced cost from being negative
  std::vector<std::int64_t> distance_;
  std::vector<std::uint32_t> reached_by_;
  std::vector<int> flow_;
  bool is_done_ = false;
};

}  // namespace spillway::offline
