#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <stdexcept>

#include <spillway/baselines/offline/bracket.hpp>
#include <spillway/baselines/offline/min_cost_flow.hpp>
#include <spillway/baselines/offline/schedule.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway::offline {

enum class Method : std::uint8_t {
  Auto,  // exact methods for the pieces that they solve quickly, and prices for the rest
  Flow,
  Price,
};

// Flow would take many minutes beyond this, since its time grows faster than the network.
inline constexpr std::uint64_t kMaxArcs = 1'000'000;

// Method::Flow met a piece with more arcs than it may take.
struct TooLarge : std::length_error {
  using std::length_error::length_error;
};

struct SolveOptions {
  Method method = Method::Auto;
  StopRule stop{};
  std::optional<Chains> chains{};  // by default, per key wherever that is exact
  FlowAlgorithm algorithm = FlowAlgorithm::BySize;
  std::uint64_t most_arcs = kMaxArcs;
  double flow_effort = 1;  // scales how much Method::Auto gives to flow
};

// The most that any schedule makes lies between these: results, or with weights their worth.
struct Optimum {
  double lower = 0;  // what the operator made when it followed `schedule`
  double upper = 0;
  std::size_t rounds = 0;  // of prices; 0 if exact methods solved it all
  Schedule schedule{};
};

// Past 2^53 a double cannot hold every count, and the two ends are rounded outwards.
inline double at_most(std::uint64_t count) {
  const auto near = static_cast<double>(count);
  return static_cast<Uint128>(near) > count ? std::nextafter(near, 0) : near;
}
inline double at_least(std::uint64_t count) {
  const auto near = static_cast<double>(count);
  return static_cast<Uint128>(near) < count ? std::nextafter(near, HUGE_VAL) : near;
}

// The same for any number of threads.
Optimum solve(const Problem& problem, const Limits& limits, const SolveOptions& options = {});

// Replays the schedule for the lower end.
Optimum certify(const Problem& problem, const Limits& limits, Schedule schedule, Gain upper);

}  // namespace spillway::offline
