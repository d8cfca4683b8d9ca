#include <algorithm>
#include <atomic>
#include <cmath>

#include <spillway/baselines/offline/chain_network.hpp>
#include <spillway/baselines/offline/equal_stays.hpp>
#include <spillway/baselines/offline/optimum.hpp>
#include <spillway/baselines/offline/parallel.hpp>

namespace spillway::offline {
namespace {

// Rough nanoseconds, from a model rather than a clock so that the choice of method repeats.
double flow_cost(std::uint64_t arcs) {
  const auto size = static_cast<double>(arcs);
  return 300 * size + 0.75 * size * size;
}

// Enough to solve a small trace exactly, and on a large one about what prices would take.
double flow_budget(const Problem& problem, const SolveOptions& options) {
  const double budget = options.method == Method::Flow
                            ? INFINITY
                            : options.flow_effort * (5e8 + 1000 * static_cast<double>(problem.events.size()));
  if (!options.stop.deadline) return budget;
  // Flow cannot be stopped half way, so it gets only part of the time that is left.
  const std::chrono::duration<double, std::nano> left =
      *options.stop.deadline - std::chrono::steady_clock::now();
  return std::min(budget, left.count() / 4);
}

struct Division {
  std::vector<Piece> by_flow;
  std::vector<Piece> greedily;
  std::vector<Piece> by_price;  // in order of time
};

Division divide(const Problem& problem, std::span<const Piece> pieces, Chains chains,
                const SolveOptions& options) {
  // Flow cannot hold a tuple whole or not at all.
  if (problem.is_sized()) return {{}, {}, {pieces.begin(), pieces.end()}};
  std::vector<std::uint64_t> arcs;
  arcs.reserve(pieces.size());
  for (const Piece& piece : pieces) arcs.push_back(piece.memory == 0 ? 0 : count_arcs(piece, chains));

  std::uint64_t least_priced = options.method == Method::Price ? 0 : UINT64_MAX;
  if (options.method != Method::Price) {
    std::vector<std::uint64_t> sorted = arcs;
    std::ranges::sort(sorted);
    const double budget = flow_budget(problem, options);
    double cost = 0;
    const auto too_expensive =
        std::ranges::find_if(sorted, [&](std::uint64_t size) { return (cost += flow_cost(size)) > budget; });
    if (too_expensive != sorted.end()) least_priced = *too_expensive;
  }
  Division division;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const bool is_too_large = options.method == Method::Flow && arcs[at] > options.most_arcs;
    if (arcs[at] < least_priced && !is_too_large) {
      division.by_flow.push_back(pieces[at]);
    } else if (options.method != Method::Price && has_equal_stays(problem, pieces[at])) {
      division.greedily.push_back(pieces[at]);
    } else if (!is_too_large) {
      division.by_price.push_back(pieces[at]);
    } else {
      throw TooLarge("a piece of the trace is too large for flow");
    }
  }
  return division;
}

// The priced pieces share one Lagrangian bound, in which they do not affect each other. It may point into
// `storage`.
Piece merged(const Pieces& all, std::span<const Piece> priced, std::vector<Candidate>& storage) {
  Piece whole = priced.front();
  whole.end = priced.back().end;
  if (priced.size() == all.all().size()) {
    whole.candidates = all.candidates();
  } else if (priced.size() > 1) {
    for (const Piece& piece : priced)
      storage.insert(storage.end(), piece.candidates.begin(), piece.candidates.end());
    whole.candidates = storage;
  }
  return whole;
}

}  // namespace

Optimum solve(const Problem& problem, const Limits& limits, const SolveOptions& options) {
  Schedule schedule = empty_schedule(problem);
  const Chains chains = options.chains.value_or(chains_for(problem));
  const std::vector<Pool> pools = limits.pools();
  Gain upper = problem.same_step_gain;
  std::size_t rounds = 0;

  for (const Pool pool : pools) {
    options.stop.check();
    const Pieces pieces(problem, pool, limits[pool], schedule);
    const Division division = divide(problem, pieces.all(), chains, options);
    std::atomic<Gain> settled = pieces.free_gain();
    const auto settle = [&](const Piece& piece, const Solution& solution) {
      write_stays(problem, piece, solution.stays, schedule);
      settled += solution.gain;
      options.stop.check();
    };
    for_many_in_parallel(division.by_flow.size(), [&](std::size_t at) {
      const Piece& piece = division.by_flow[at];
      settle(piece, solve_by_flow(problem, piece, chains, options.algorithm));
    });
    for_many_in_parallel(division.greedily.size(), [&](std::size_t at) {
      settle(division.greedily[at], solve_equal_stays(division.greedily[at]));
    });
    upper += settled;
    if (division.by_price.empty()) continue;

    std::vector<Candidate> storage;
    const Piece rest = merged(pieces, division.by_price, storage);
    const Bracket bracket = bracket_by_price(problem, rest, chains,
                                             settled + problem.same_step_gain / pools.size(), options.stop);
    write_stays(problem, rest, bracket.best.stays, schedule);
    upper += bracket.upper;
    rounds += bracket.rounds;
  }
  Optimum optimum = certify(problem, limits, std::move(schedule), upper);
  optimum.rounds = rounds;
  return optimum;
}

Optimum certify(const Problem& problem, const Limits& limits, Schedule schedule, Gain upper) {
  // Weights such as 0.1 are not exact in binary, so two sums of them may differ in their last bits.
  const double slack = problem.is_weighted() ? 1e-12 : 0;
  Optimum optimum{replay(problem, schedule, limits), static_cast<double>(upper) / problem.gains_per_weight};
  if (optimum.lower > optimum.upper * (1 + slack)) throw std::logic_error("a schedule beat its upper bound");
  if (optimum.upper <= optimum.lower * (1 + slack)) optimum.upper = optimum.lower;
  optimum.schedule = std::move(schedule);
  return optimum;
}

}  // namespace spillway::offline
