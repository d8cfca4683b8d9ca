#pragma once

#include <cstdint>
#include <optional>

#include <spillway/baselines/offline/chain_network.hpp>
#include <spillway/baselines/offline/problem.hpp>
#include <spillway/baselines/offline/schedule.hpp>

namespace spillway::offline {

// Flow takes minutes beyond this, since its time grows faster than the network.
inline constexpr std::uint64_t kMostArcs = 600'000;

struct SolveOptions {
  std::optional<Chains> chains{};  // by default, the smallest that is exact
  FlowAlgorithm algorithm = FlowAlgorithm::BySize;
  std::uint64_t most_arcs = kMostArcs;
};

// The most results that any schedule makes lie between these.
struct Optimum {
  std::uint64_t lower = 0;  // what the operator counted when it followed `schedule`
  std::uint64_t upper = 0;
  Schedule schedule;
};

// Solves the pieces in parallel. Gives nothing if a piece's network has more than `most_arcs`.
std::optional<Optimum> solve(const Problem& problem, const Limits& limits, const SolveOptions& options = {});

}  // namespace spillway::offline
