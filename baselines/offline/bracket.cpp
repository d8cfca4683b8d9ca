#include <algorithm>
#include <memory>

#include <spillway/baselines/offline/bracket.hpp>
#include <spillway/baselines/offline/lagrangian_bound.hpp>
#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/priced_schedule.hpp>

namespace spillway::offline {

Bracket bracket_by_price(const Problem& problem, const Piece& piece, Chains chains, Gain settled,
                         const StopRule& stop) {
  // A schedule costs about as much as this many rounds.
  constexpr std::size_t kMinStage = 10;
  Bracket bracket{{0, Stays(piece.candidates.size())}};
  if (piece.memory == 0 && !problem.is_sized()) return bracket;
  for (const Candidate& candidate : piece.candidates)
    bracket.upper += problem.gain(candidate.place, candidate.partners);

  std::unique_ptr<LagrangianBound> bound;
  std::unique_ptr<PricedScheduler> scheduler;
  both_in_parallel([&] { bound = std::make_unique<LagrangianBound>(problem, piece); },
                   [&] { scheduler = std::make_unique<PricedScheduler>(problem, piece, chains); });

  const auto is_close = [&] {
    return static_cast<double>(bracket.upper - bracket.best.gain) <=
           stop.gap * static_cast<double>(bracket.upper + settled);
  };
  const auto is_spent = [&] {
    return bracket.rounds >= stop.rounds ||
           (stop.deadline && std::chrono::steady_clock::now() >= *stop.deadline);
  };
  const auto run_stage = [&] {
    const std::size_t end = bracket.rounds + std::max(kMinStage, bracket.rounds / 3);
    for (; bracket.rounds < end && !is_spent() && !is_close(); ++bracket.rounds) {
      stop.check();
      bracket.upper = std::min(bracket.upper, bound->step());
    }
  };

  run_stage();
  std::vector<double> price_before;
  for (bool is_last = false; !is_last && !is_close();) {
    is_last = is_spent();
    bound->prices_so_far(price_before);
    // A schedule is made by one thread, so the others go on meanwhile.
    Solution found;
    both_in_parallel([&] { found = scheduler->schedule(price_before); }, run_stage);
    if (found.gain > bracket.best.gain) bracket.best = std::move(found);
  }
  return bracket;
}

}  // namespace spillway::offline
