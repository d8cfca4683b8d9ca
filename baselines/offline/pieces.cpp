#include <algorithm>

#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {
namespace {

bool competes(const Problem& problem, Pool pool, Place place) {
  return !problem.partners[place].empty() &&
         (pool == Pool::Both || covers(pool, problem.events[problem.event_at[place]].side));
}

// Each event's position, by place.
std::vector<Position> find_positions(const Problem& problem, Pool pool, std::size_t memory) {
  // First the change in the tuples that want a slot, modulo 2^32; then, in its stead, the position.
  std::vector<std::uint32_t> by_event(problem.events.size());
  for (Place place = 0; place < by_event.size(); ++place) {
    if (!competes(problem, pool, place)) continue;
    ++by_event[problem.event_at[place]];
    --by_event[problem.event_at[problem.partners[place].end - 1]];
  }
  std::uint32_t wanting = 0;
  Position position = 0;
  for (std::size_t event = 0; event < by_event.size(); ++event) {
    wanting += by_event[event];
    by_event[event] = position;
    if (wanting > memory && problem.ends_step(event)) ++position;
  }
  std::vector<Position> by_place(by_event.size());
  std::ranges::transform(problem.event_at, by_place.begin(), [&](std::uint32_t at) { return by_event[at]; });
  return by_place;
}

// Calls `visit` for each competing tuple, with the partners that are not free.
template <class Visit>
void for_each_tuple(const Problem& problem, Pool pool, std::span<const Position> position_at, Visit visit) {
  for (Place place = 0; place < position_at.size(); ++place) {
    if (!competes(problem, pool, place)) continue;
    PlaceRange costly = problem.partners[place];
    if (position_at[costly.first] == position_at[place]) {
      const auto positions = position_at.subspan(costly.first, costly.size());
      costly.first +=
          static_cast<Place>(std::ranges::upper_bound(positions, position_at[place]) - positions.begin());
    }
    visit(Candidate{place, position_at[place], costly});
  }
}

}  // namespace

Pieces::Pieces(const Problem& problem, Pool pool, std::size_t memory, Schedule& schedule)
    : position_at_(find_positions(problem, pool, memory)) {
  const Position steps = position_at_.empty() ? 0 : *std::ranges::max_element(position_at_);
  std::vector<Position> furthest(steps);  // that a candidate from each position reaches
  std::vector<std::uint32_t> starting(steps);
  for_each_tuple(problem, pool, position_at_, [&](const Candidate& tuple) {
    const std::uint32_t free = tuple.partners.first - problem.partners[tuple.place].first;
    free_gain_ += problem.gain(tuple.place, {tuple.partners.first - free, tuple.partners.first});
    if (free > 0) schedule[problem.event_at[tuple.place]] = problem.event_at[tuple.partners.first - 1];
    if (tuple.partners.empty()) return;
    furthest[tuple.position] = std::max(furthest[tuple.position], position_at_[tuple.partners.end - 1]);
    ++starting[tuple.position];
  });

  std::vector<std::uint32_t>& piece_at = furthest;  // overwritten as it is read
  std::vector<std::size_t> next_candidate;          // by piece
  std::size_t candidates = 0;
  for (Position position = 0; position < steps; ++position) {
    if (pieces_.empty() || pieces_.back().end <= position) {
      pieces_.push_back({.candidates = {}, .position_at = position_at_, .first = position, .memory = memory});
      next_candidate.push_back(candidates);
    }
    pieces_.back().end = std::max(pieces_.back().end, furthest[position]);
    piece_at[position] = static_cast<std::uint32_t>(pieces_.size() - 1);
    candidates += starting[position];
  }

  candidates_.resize(candidates);
  for_each_tuple(problem, pool, position_at_, [&](const Candidate& tuple) {
    if (!tuple.partners.empty()) candidates_[next_candidate[piece_at[tuple.position]]++] = tuple;
  });
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
    const std::size_t first = piece == 0 ? 0 : next_candidate[piece - 1];
    pieces_[piece].candidates = std::span(candidates_).subspan(first, next_candidate[piece] - first);
  }
}

Chains chains_for(const Problem& problem) {
  const bool newest_is_best =
      problem.interval.lower <= 0 && problem.interval.upper >= 0 && !problem.is_weighted();
  return newest_is_best ? Chains::PerKey : Chains::PerTuple;
}

void write_stays(const Problem& problem, const Piece& piece, const Stays& stays, Schedule& schedule) {
  for (std::size_t at = 0; at < stays.size(); ++at) {
    const Candidate& candidate = piece.candidates[at];
    if (stays[at] == 0) continue;
    schedule[problem.event_at[candidate.place]] = problem.event_at[candidate.partners.first + stays[at] - 1];
  }
}

}  // namespace spillway::offline
