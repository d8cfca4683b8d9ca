#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

// Finds the lowest of many ranks that each fall along a straight line, slope × (lifetime - age), without
// a scan. It is a kinetic tournament: each match remembers until when its result must stand, and only
// those that have run out or lost a player are played again.
class FallingRanks {
 public:
  struct Line {
    std::uint64_t slope = 0;
    Time start = 0;
    std::uint64_t sequence = 0;  // the lower one wins a tie
  };

  explicit FallingRanks(Age lifetime) : lifetime_(lifetime) {}

  [[nodiscard]] const Line& operator[](KeySlot id) const { return lines_[id]; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(lines_, matches_); }

  // No line may be older than the lifetime.
  [[nodiscard]] Uint128 rank(const Line& line, Time now) const {
    return Uint128{line.slope} * (lifetime_ - elapsed(line.start, now));
  }

  void set(KeySlot id, const Line& line) {
    if (id >= lines_.size()) [[unlikely]] {
      grow(std::bit_ceil(std::size_t{id} + 1));
    }
    lines_[id] = line;
    enter(id, id);
  }

  void erase(KeySlot id) { enter(id, kNoSlot); }

  // The id with the lowest rank, or kNoSlot. Time must not go back between calls.
  KeySlot lowest(Time now) {
    if (!matches_[1].stands_at(now)) replay(1, now);
    return matches_[1].winner;
  }

 private:
  struct Match {
    Time good_through = kLatest;      // for this match and all below it
    Time own_good_through = kLatest;  // for this match, while its players stay the same
    KeySlot winner = kNoSlot;
    bool changed = false;  // whether any line below it was set or erased

    [[nodiscard]] bool stands_at(Time now) const { return !changed && good_through >= now; }
  };

  void enter(KeySlot id, KeySlot player) {
    std::size_t at = lines_.size() + id;
    matches_[at].winner = player;
    for (; at > 0 && !matches_[at].changed; at /= 2) matches_[at].changed = true;
  }

  // Returns whether the match now sends up another line than before.
  bool replay(std::size_t at, Time now) {
    Match& match = matches_[at];
    match.changed = false;
    if (at >= lines_.size()) return true;
    const Match& first = matches_[2 * at];
    const Match& second = matches_[2 * at + 1];
    const bool first_is_new = !first.stands_at(now) && replay(2 * at, now);
    const bool second_is_new = !second.stands_at(now) && replay(2 * at + 1, now);
    const KeySlot before = match.winner;
    if (first_is_new || second_is_new || match.own_good_through < now)
      play(match, first.winner, second.winner, now);
    match.good_through = std::min({match.own_good_through, first.good_through, second.good_through});
    return match.winner != before || (match.winner == first.winner ? first_is_new : second_is_new);
  }

  void play(Match& match, KeySlot first, KeySlot second, Time now) const {
    if (first == kNoSlot || second == kNoSlot) {
      match.winner = first | second;
      match.own_good_through = kLatest;
      return;
    }
    const Line& a = lines_[first];
    const Line& b = lines_[second];
    const Uint128 rank_a = rank(a, now);
    const Uint128 rank_b = rank(b, now);
    const bool first_wins = rank_a == rank_b ? a.sequence < b.sequence : rank_a < rank_b;
    match.winner = first_wins ? first : second;
    match.own_good_through =
        first_wins ? lead_lasts(a, b, rank_b - rank_a, now) : lead_lasts(b, a, rank_a - rank_b, now);
  }

  // The last time at which the loser has surely not caught up.
  static Time lead_lasts(const Line& winner, const Line& loser, Uint128 lead, Time now) {
    if (loser.slope <= winner.slope) return kLatest;
    if (lead == 0) return now;
    // Capping a lead at 64 bits only brings the next look forward.
    const auto capped = static_cast<std::uint64_t>(std::min<Uint128>(lead - 1, UINT64_MAX));
    return after(now, capped / (loser.slope - winner.slope));
  }

  [[gnu::noinline]] void grow(std::size_t leaves) {
    std::vector<Match> matches(2 * leaves);
    std::copy_n(&matches_[lines_.size()], lines_.size(), &matches[leaves]);
    for (Match& match : matches) match.changed = true;
    matches_ = std::move(matches);
    lines_.resize(leaves);
  }

  Age lifetime_;
  std::vector<Line> lines_ = std::vector<Line>(2);
  std::vector<Match> matches_ = std::vector<Match>(4);  // a binary tree from 1, whose leaves are the ids
};

}  // namespace spillway
