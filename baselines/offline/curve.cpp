#include <algorithm>
#include <atomic>
#include <bit>
#include <climits>
#include <cmath>
#include <deque>

#include <spillway/baselines/offline/chain_network.hpp>
#include <spillway/baselines/offline/curve.hpp>
#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/shortest_paths.hpp>

namespace spillway::offline {
namespace {

using Progress = std::function<void(std::size_t, std::size_t)>;

// A piece whose memory grows by one slot at a time.
class GrowingPiece {
 public:
  GrowingPiece(const Problem& problem, const Piece& piece)
      : piece_{piece.candidates, piece.position_at, piece.first, piece.end, INT_MAX / 2},
        network_(problem, piece_, chains_for(problem)),
        paths_(network_.network()) {}

  Gain add_slot(const Problem& problem, Schedule& schedule) {
    const auto gain = static_cast<Gain>(paths_.send_unit());
    if (gain == 0) return 0;
    for (const Candidate& candidate : piece_.candidates) {
      schedule[problem.event_at[candidate.place]] = problem.event_at[candidate.place];
    }
    write_stays(problem, piece_, network_.stays(paths_.flow_on_arc()), schedule);
    return gain;
  }

 private:
  Piece piece_;
  ChainNetwork network_;
  ShortestPaths paths_;
};

// Pieces cut for no memory at all stay independent at every size.
Curve exact_curve(const Problem& problem, Split split, const std::deque<Pieces>& pools,
                  std::size_t most_memory, const Progress& progress) {
  std::vector<std::deque<GrowingPiece>> growing(pools.size());
  for (std::size_t pool = 0; pool < pools.size(); ++pool) {
    for (const Piece& piece : pools[pool].all()) growing[pool].emplace_back(problem, piece);
  }
  Curve curve{{}, most_memory + 1};
  Schedule schedule = empty_schedule(problem);
  std::atomic<Gain> gain = problem.same_step_gain;
  Gain certified = 0;
  for (std::size_t memory = 0; memory <= most_memory; ++memory) {
    // With no further gain the schedule is unchanged, and has been replayed already.
    const bool is_new = memory == 0 || gain != certified;
    certified = gain;
    Schedule present = is_new ? schedule : Schedule{};
    const auto replay_present = [&] {
      Optimum point = is_new ? certify(problem, Limits::of(memory, split), std::move(present), certified)
                             : curve.by_memory.back();
      // Where weights were rounded, a schedule with more gain may still be worth less than the one before.
      const double before = memory == 0 ? 0 : curve.by_memory.back().lower;
      curve.by_memory.push_back({std::max(point.lower, before), std::max(point.upper, before)});
    };
    const auto add_slot = [&] {
      auto& pieces_of_pool = growing[memory % pools.size()];
      for_many_in_parallel(pieces_of_pool.size(),
                           [&](std::size_t at) { gain += pieces_of_pool[at].add_slot(problem, schedule); });
    };
    both_in_parallel(replay_present, add_slot);
    if (progress) progress(memory + 1, most_memory + 1);
  }
  return curve;
}

// A schedule fits any larger memory too, and an upper end holds for any smaller one. A shared pool's curve
// is concave besides, so past a solved size it rises no faster than it can have done before.
void fill_between(std::span<Optimum> points, std::span<const std::size_t> solved, Split split,
                  bool is_whole) {
  for (std::size_t at = 1; at < solved.size() && split == Split::Shared; ++at) {
    const Optimum& from = points[solved[at]];
    const double slope =
        (from.upper - points[solved[at - 1]].lower) / static_cast<double>(solved[at] - solved[at - 1]);
    for (std::size_t memory = solved[at] + 1; at + 1 < solved.size() && memory < solved[at + 1]; ++memory) {
      const double upper = (from.upper + slope * static_cast<double>(memory - solved[at])) * (1 + 1e-12);
      points[memory].upper = is_whole ? std::floor(upper) : upper;
    }
  }
  for (std::size_t at = 1; at < points.size(); ++at)
    points[at].lower = std::max(points[at].lower, points[at - 1].lower);
  for (std::size_t at = points.size() - 1; at > 0; --at)
    points[at - 1].upper = std::min(points[at - 1].upper, points[at].upper);
}

Curve bracketed_curve(const Problem& problem, Split split, std::size_t most_memory,
                      const SolveOptions& options, const Progress& progress) {
  std::vector<std::size_t> sizes{0};
  while (sizes.back() < most_memory)
    sizes.push_back(std::min(most_memory, sizes.back() + std::max<std::size_t>(1, sizes.back() / 8)));
  Curve curve{std::vector<Optimum>(most_memory + 1, {0, INFINITY})};
  std::vector<std::size_t> solved;
  std::size_t enough = SIZE_MAX;  // a size that loses nothing
  const auto solve_at = [&](std::size_t size, std::size_t still_to_do) {
    SolveOptions own = options;
    own.stop = options.stop.with_share(1 / static_cast<double>(still_to_do));
    const Optimum point = solve(problem, Limits::of(size, split), own);
    curve.by_memory[size] = {point.lower, point.upper, point.rounds};
    solved.push_back(size);
    if (point.lower >= curve.by_memory.back().upper) enough = std::min(enough, size);
  };
  // Coarse before fine, so that a deadline leaves a whole curve. The first two bound it from both ends.
  std::vector<std::size_t> order{most_memory, std::min<std::size_t>(1, most_memory), 0};
  for (std::size_t stride = std::bit_ceil(sizes.size()); stride > 0; stride /= 2) {
    for (std::size_t at = stride; at < sizes.size(); at += 2 * stride) order.push_back(sizes[at]);
  }
  for (std::size_t at = 0; at < order.size(); ++at) {
    const bool is_needed = order[at] < enough && std::ranges::find(solved, order[at]) == solved.end();
    if (is_needed && (at < 2 || !options.stop.is_overdue())) solve_at(order[at], order.size() - at);
    if (progress) progress(at + 1, order.size());
  }
  std::ranges::sort(solved);
  curve.sizes_solved = solved.size();
  fill_between(curve.by_memory, solved, split, !problem.is_weighted());
  return curve;
}

}  // namespace

Curve trace_curve(const Problem& problem, Split split, std::size_t most_memory, const SolveOptions& options,
                  const Progress& progress) {
  constexpr double kMaxArcsSearched = 2e9;
  constexpr double kMaxArcsHeld = 1e7;  // at some 90 bytes each
  if (options.method != Method::Price && !options.stop.deadline) {
    Schedule unused = empty_schedule(problem);
    std::deque<Pieces> pools;
    double arcs = 0;
    for (const Pool pool : Limits::of(0, split).pools()) {
      for (const Piece& piece : pools.emplace_back(problem, pool, 0, unused).all()) {
        arcs += static_cast<double>(count_arcs(piece, chains_for(problem)));
      }
    }
    // Each size costs a replay too, which takes about as long per event as a search takes per arc.
    const double work =
        (arcs + static_cast<double>(problem.events.size())) * static_cast<double>(most_memory);
    if (arcs <= kMaxArcsHeld && work <= kMaxArcsSearched)
      return exact_curve(problem, split, pools, most_memory, progress);
    if (options.method == Method::Flow) throw TooLarge("the trace is too large for an exact curve");
  }
  return bracketed_curve(problem, split, most_memory, options, progress);
}

}  // namespace spillway::offline
