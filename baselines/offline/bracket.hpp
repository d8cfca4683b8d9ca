#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {

// When the search for prices ends. Only a deadline makes its outcome depend on the machine.
struct StopRule {
  double gap = 0.01;  // 1 - lower / upper
  std::size_t rounds = 1000;
  std::optional<std::chrono::steady_clock::time_point> deadline{};
  // Called before each piece and round, from any thread. It cancels the search by throwing.
  std::function<void()> check = [] {};

  // Past the deadline, work that can be left out is still begun for a moment, so that a small job gets an
  // answer under any limit.
  [[nodiscard]] bool is_overdue() const {
    return deadline && std::chrono::steady_clock::now() > *deadline + std::chrono::milliseconds(200);
  }

  // The same rule, with only this share of the time that is left.
  [[nodiscard]] StopRule with_share(double share) const {
    StopRule rule = *this;
    const auto now = std::chrono::steady_clock::now();
    if (deadline && *deadline > now && share < 1)
      rule.deadline = now + std::chrono::duration_cast<std::chrono::nanoseconds>((*deadline - now) * share);
    return rule;
  }
};

struct Bracket {
  Solution best;
  Gain upper = 0;
  std::size_t rounds = 0;
};

// `settled` is gain that is known from elsewhere: it counts at both ends of the gap.
Bracket bracket_by_price(const Problem& problem, const Piece& piece, Chains chains, Gain settled,
                         const StopRule& stop);

}  // namespace spillway::offline
