#include <algorithm>
#include <atomic>
#include <numeric>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/pieces.hpp>

namespace spillway::offline {
namespace {

bool competes(const Problem& problem, Pool pool, std::size_t memory, Place place) {
  return !problem.partners[place].empty() && (!problem.is_sized() || problem.size_alone(place) <= memory) &&
         (pool == Pool::Both || covers(pool, problem.events[problem.event_at[place]].side));
}

// What happens to the tuples that want a slot at one event.
struct Change {
  std::uint32_t last_partner_of = 0;  // how many of them
  bool adds_one = false;
  bool is_partner = false;
};

void mark_changes(const Problem& problem, Pool pool, std::size_t memory, PlaceRange places,
                  std::span<Change> changes) {
  PlaceRange marked;
  for (Place place = places.first; place < places.end; ++place) {
    if (!competes(problem, pool, memory, place)) continue;
    const auto [first, end] = problem.partners[place];
    changes[problem.event_at[place]].adds_one = true;
    ++changes[problem.event_at[end - 1]].last_partner_of;
    if (first < marked.first || first > marked.end) marked = {first, first};
    for (; marked.end < end; ++marked.end) changes[problem.event_at[marked.end]].is_partner = true;
  }
}

// A tuple changes only events of its own key, so tasks that take whole keys never collide.
std::vector<Change> find_changes(const Problem& problem, Pool pool, std::size_t memory) {
  std::vector<Change> changes(problem.events.size());
  const auto start_of_key_at = [&](std::size_t place) {
    if (place == changes.size()) return static_cast<Place>(place);
    const auto key_of = [&](std::uint32_t event) { return problem.events[event].key; };
    const auto start =
        std::ranges::lower_bound(problem.event_at, key_of(problem.event_at[place]), {}, key_of);
    return static_cast<Place>(start - problem.event_at.begin());
  };
  for_ranges_in_parallel(changes.size(), [&](std::size_t first, std::size_t end) {
    mark_changes(problem, pool, memory, {start_of_key_at(first), start_of_key_at(end)}, changes);
  });
  return changes;
}

// By event: how the bytes of the tuples that want to stay change, modulo 2^64.
std::vector<std::size_t> find_byte_changes(const Problem& problem, Pool pool, std::size_t memory) {
  std::vector<std::size_t> changes(problem.variant.sizes.size());
  for (Place place = 0; place < changes.size(); ++place) {
    if (!competes(problem, pool, memory, place)) continue;
    changes[problem.event_at[place]] += problem.size_alone(place);
    changes[problem.event_at[problem.partners[place].end - 1]] -= problem.size_alone(place);
  }
  return changes;
}

// Each event's position, by place.
std::vector<Position> find_positions(const Problem& problem, Pool pool, std::size_t memory) {
  std::vector<Change> changes;
  std::vector<Position> by_event;
  std::vector<Position> by_place;
  // On a long trace, first touching fresh memory is a good part of the work.
  both_in_parallel([&] { changes = find_changes(problem, pool, memory); },
                   [&] {
                     by_event.resize(problem.events.size());
                     by_place.resize(problem.events.size());
                   });
  const std::vector<std::size_t> byte_changes = find_byte_changes(problem, pool, memory);
  std::size_t wanting = 0;
  Position position = 0;
  bool has_grown = false;  // since the last tight step
  for (std::size_t first = 0, end = 0; first < changes.size(); first = end) {
    const bool was_crowded = wanting > memory;
    bool has_partner = false;
    bool grows = false;
    do {
      wanting += byte_changes.empty() ? std::size_t{changes[end].adds_one} - changes[end].last_partner_of
                                      : byte_changes[end];
      has_partner |= changes[end].is_partner;
      grows |= changes[end].adds_one;
    } while (!problem.ends_step(end++));
    const bool was_tight = was_crowded & has_grown & has_partner;
    position += was_tight ? 1U : 0U;
    has_grown = (has_grown & !was_tight) | grows;
    for (std::size_t event = first; event < end; ++event) by_event[event] = position;
  }
  for_many_in_parallel(by_place.size(),
                       [&](std::size_t place) { by_place[place] = by_event[problem.event_at[place]]; });
  return by_place;
}

// Lets each of the pool's tuples stay for the partners at its own position, and returns their gain. For a
// tuple that competes for more, `costly` gets how many partners are left; for any other, 0.
Gain take_free_partners(const Problem& problem, Pool pool, std::size_t memory,
                        std::span<const Position> position_at, Schedule& schedule,
                        std::span<std::uint32_t> costly) {
  std::atomic<Gain> sum = 0;
  for_ranges_in_parallel(costly.size(), [&](std::size_t from, std::size_t to) {
    Gain gain = 0;
    for (auto place = static_cast<Place>(from); place < to; ++place) {
      if (!competes(problem, pool, memory, place)) continue;
      const auto [first, end] = problem.partners[place];
      costly[place] = end - first;
      if (position_at[first] != position_at[place]) continue;
      const auto positions = position_at.subspan(first, end - first);
      costly[place] = static_cast<std::uint32_t>(positions.end() -
                                                 std::ranges::upper_bound(positions, position_at[place]));
      gain += problem.gain(place, {first, end - costly[place]});
      schedule[problem.event_at[place]] = problem.event_at[end - costly[place] - 1];
    }
    sum += gain;
  });
  return sum;
}

}  // namespace

Pieces::Pieces(const Problem& problem, Pool pool, std::size_t memory, Schedule& schedule)
    : position_at_(find_positions(problem, pool, memory)) {
  const Position steps = position_at_.empty() ? 0 : *std::ranges::max_element(position_at_);
  std::vector<std::uint32_t> costly(position_at_.size());
  free_gain_ = take_free_partners(problem, pool, memory, position_at_, schedule, costly);

  std::vector<Position> furthest(steps);  // that a candidate from each position reaches
  std::vector<std::uint32_t> starting(steps);
  const auto find_furthest = [&] {
    for (Place place = 0; place < costly.size(); ++place) {
      if (costly[place] == 0) continue;
      Position& reached = furthest[position_at_[place]];
      reached = std::max(reached, position_at_[problem.partners[place].end - 1]);
    }
  };
  const auto count_starting = [&] {
    for (Place place = 0; place < costly.size(); ++place) {
      if (costly[place] > 0) ++starting[position_at_[place]];
    }
  };
  both_in_parallel(find_furthest, count_starting);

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
  for (Place place = 0; place < costly.size(); ++place) {
    if (costly[place] == 0) continue;
    const Position position = position_at_[place];
    const Place end = problem.partners[place].end;
    const std::uint32_t piece = pieces_.size() == 1 ? 0 : piece_at[position];  // which spares a cache miss
    candidates_[next_candidate[piece]++] = {place, position, {end - costly[place], end}};
  }
  for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
    const std::size_t first = piece == 0 ? 0 : next_candidate[piece - 1];
    pieces_[piece].candidates = std::span(candidates_).subspan(first, next_candidate[piece] - first);
  }
}

std::vector<std::uint32_t> in_order_of_arrival(const Piece& piece) {
  std::vector<std::uint32_t> next(std::size_t{piece.steps()} + 1);
  for (const Candidate& candidate : piece.candidates) ++next[candidate.position - piece.first + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::uint32_t> order(piece.candidates.size());
  for (std::uint32_t at = 0; at < order.size(); ++at)
    order[next[piece.candidates[at].position - piece.first]++] = at;
  return order;
}

Chains chains_for(const Problem& problem) {
  const bool newest_is_best = problem.interval.lower <= 0 && problem.interval.upper >= 0 &&
                              !problem.is_weighted() && !problem.is_sized() &&
                              problem.variant.match == Match::All;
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
