// Cuts a problem down to where memory is short, and then into parts that can be solved apart.
//
// A step is tight when the tuples that still have a partner ahead do not all fit after it, the next step
// brings a partner, and a tuple has come since the last tight step. Tuples leave only after a partner, so any
// other step holds no more than a neighbour does, and only tight steps constrain a schedule. Time is measured
// in them: an event's position is the number of tight steps before its own. A tuple at position a that stays
// for a partner at position b takes a slot at the tight steps a to b - 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/baselines/offline/problem.hpp>
#include <spillway/baselines/offline/schedule.hpp>

namespace spillway::offline {

using Position = std::uint32_t;

// A tuple with partners that it can reach only through tight steps.
struct Candidate {
  Place place;
  Position position;
  PlaceRange partners;
};

// Tight steps [first, end) and the candidates that compete for them, in order of place.
struct Piece {
  std::span<const Candidate> candidates;
  std::span<const Position> position_at;  // by place
  Position first = 0;
  Position end = 0;
  std::size_t memory = 0;

  [[nodiscard]] std::uint32_t steps() const { return end - first; }
};

class Pieces {
 public:
  // Also writes into `schedule` how long each of the pool's tuples can stay at no cost.
  Pieces(const Problem& problem, Pool pool, std::size_t memory, Schedule& schedule);
  Pieces(const Pieces&) = delete;
  Pieces& operator=(const Pieces&) = delete;
  ~Pieces() = default;

  [[nodiscard]] std::span<const Piece> all() const { return pieces_; }
  // Those of every piece in turn.
  [[nodiscard]] std::span<const Candidate> candidates() const { return candidates_; }
  // From the results that need no tight step.
  [[nodiscard]] Gain free_gain() const { return free_gain_; }

 private:
  std::vector<Position> position_at_;
  std::vector<Candidate> candidates_;
  std::vector<Piece> pieces_;
  Gain free_gain_ = 0;
};

// The indices of its candidates.
std::vector<std::uint32_t> in_order_of_arrival(const Piece& piece);

enum class Chains {
  // Tuples of one side and key are handled together. Right only where the newest of them is never worse.
  PerKey,
  PerTuple,
};

// Per key wherever that is exact.
Chains chains_for(const Problem& problem);

// Only tuples of one side and key can have a partner in common.
inline bool share_a_chain(const Candidate& older, const Candidate& newer, Chains chains) {
  return chains == Chains::PerKey && newer.partners.first < older.partners.end &&
         older.partners.first < newer.partners.end;
}

// For each candidate of a piece, how many of its partners it stays for.
using Stays = std::vector<std::uint32_t>;

struct Solution {
  Gain gain = 0;
  Stays stays;
};

void write_stays(const Problem& problem, const Piece& piece, const Stays& stays, Schedule& schedule);

}  // namespace spillway::offline
