// The most that choices can earn within what is scarce. At any prices, the price of all that there is plus
// the best surplus is an upper bound. The lower end packs the gains that the prices have favoured most, and
// replays them. docs/bounds.md has the argument.
#pragma once

#include <spillway/baselines/offline/bracket.hpp>
#include <spillway/baselines/offline/closure/scarcity.hpp>

namespace spillway::offline {

struct ClosureBracket {
  std::uint64_t lower = 0;
  std::uint64_t upper = UINT64_MAX;
  std::uint64_t unpriced = 0;  // the most that can be earned besides the gains of the choices
  std::size_t rounds = 0;
  std::vector<bool> is_made{};  // by choice, for the lower end; none if nothing beat what was known
};

// Gives what some choices really earn.
using ReplayChoices = std::function<std::uint64_t(const std::vector<bool>&)>;

// It narrows what is `known`, on the calling thread.
ClosureBracket bracket_closure(const Choices& choices, Scarcity& scarcity, const ReplayChoices& replay,
                               const StopRule& stop, ClosureBracket known);

}  // namespace spillway::offline
