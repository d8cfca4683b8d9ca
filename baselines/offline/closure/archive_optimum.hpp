// The most tuples that can meet all of their partners. A tuple needs its own stay to its last partner, and
// each earlier partner's until it comes.
#pragma once

#include <spillway/baselines/offline/optimum.hpp>

namespace spillway::offline {

// The problem must not be weighted. A test may lower the needs that are listed.
Optimum solve_archive(const Problem& problem, const Limits& limits, const StopRule& stop = {},
                      std::optional<std::uint64_t> most_listed = {});

// Runs the real operator on the schedule, and returns how many tuples that completes.
std::uint64_t replay_archive(const Problem& problem, std::span<const std::uint32_t> schedule,
                             const Limits& limits);

}  // namespace spillway::offline
