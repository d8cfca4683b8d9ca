#include <algorithm>
#include <atomic>
#include <numeric>

#include <oneapi/tbb/parallel_for_each.h>

#include <spillway/baselines/offline/optimum.hpp>

namespace spillway::offline {

std::optional<Optimum> solve(const Problem& problem, const Limits& limits, const SolveOptions& options) {
  Schedule schedule(problem.events.size());
  std::iota(schedule.begin(), schedule.end(), 0U);
  const Chains chains = options.chains.value_or(chains_for(problem));
  std::atomic<std::uint64_t> upper = problem.same_step_results;

  for (const Pool pool : limits.pools()) {
    const Pieces pieces(problem, pool, limits[pool], schedule);
    const auto too_large = [&](const Piece& piece) {
      return piece.memory > 0 && count_arcs(piece, chains) > options.most_arcs;
    };
    if (std::ranges::any_of(pieces.all(), too_large)) return std::nullopt;
    upper += pieces.free_results();
    tbb::parallel_for_each(pieces.all().begin(), pieces.all().end(), [&](const Piece& piece) {
      const FlowSolution solution = solve_by_flow(piece, chains, options.algorithm);
      write_stays(problem, piece, solution.stays, schedule);
      upper += solution.results;
    });
  }
  const std::uint64_t lower = replay(problem, schedule, limits);
  return Optimum{lower, upper, std::move(schedule)};
}

}  // namespace spillway::offline
