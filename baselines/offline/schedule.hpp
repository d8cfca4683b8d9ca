#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include <spillway/baselines/offline/problem.hpp>
#include <spillway/core/join/model.hpp>

namespace spillway::offline {

// For each event, the last event that its tuple is held for. It goes at the end of that event's step.
using Schedule = std::vector<std::uint32_t>;

// A memory limit: one shared pool, or one per side.
struct Limits {
  Split split = Split::Shared;
  PerSide<std::size_t> per_side;  // a shared pool is their sum

  static Limits of(std::size_t memory, Split split) {
    return {split, {{even_share(memory, 2, 0), even_share(memory, 2, 1)}}};
  }

  [[nodiscard]] std::size_t operator[](Pool pool) const {
    if (pool != Pool::Both) return per_side[static_cast<Side>(pool)];
    return per_side[Side::Left] + per_side[Side::Right];
  }

  [[nodiscard]] std::vector<Pool> pools() const {
    return split == Split::Shared ? std::vector{Pool::Both} : std::vector{Pool::Left, Pool::Right};
  }
};

// The schedule that holds nothing.
Schedule empty_schedule(std::size_t events);
inline Schedule empty_schedule(const Problem& problem) { return empty_schedule(problem.events.size()); }

// A schedule held more than its limits allow.
struct Overfull : std::logic_error {
  explicit Overfull(std::uint64_t after) : std::logic_error("a schedule exceeds its memory"), event(after) {}
  std::uint64_t event;
};

// Runs the real operator on the schedule. By event: the first that came after its tuple was shed, or
// kNoEvent.
std::vector<std::uint32_t> replay_sheddings(const Problem& problem, std::span<const std::uint32_t> schedule,
                                            const Limits& limits);

// Runs the real operator on the schedule, and returns its results, or with weights their worth.
double replay(const Problem& problem, std::span<const std::uint32_t> schedule, const Limits& limits);

}  // namespace spillway::offline
