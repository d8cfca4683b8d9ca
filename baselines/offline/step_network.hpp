// OPT-offline as Das, Gehrke and Riedewald state it (SIGMOD 2003): a node for each tuple in each step of
// its life. It is far too large for real traces. It shares nothing with the other networks but the flow
// solver, and is kept to test and to measure them against.
#pragma once

#include <cstdint>
#include <span>

#include <spillway/baselines/offline/min_cost_flow.hpp>
#include <spillway/core/join/model.hpp>

namespace spillway::offline {

std::uint64_t optimum_by_step_network(std::span<const TraceEvent> events, const JoinConfig& config,
                                      FlowAlgorithm algorithm = FlowAlgorithm::NetworkSimplex);

}  // namespace spillway::offline
