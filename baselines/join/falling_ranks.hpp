#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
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
  [[nodiscard]] std::size_t bytes() const { return bytes_of(lines_, matches_, changed_); }

  // No line may be older than the lifetime.
  [[nodiscard]] Uint128 rank(const Line& line, Time now) const {
    return Uint128{line.slope} * (lifetime_ - elapsed(line.start, now));
  }

  void set(KeySlot id, const Line& line) {
    while (id >= lines_.size()) grow();
    lines_[id] = line;
    steepest_ |= line.slope;
    enter(id, id);
  }

  void erase(KeySlot id) { enter(id, kNoSlot); }

  // The id with the lowest rank, or kNoSlot. Time must not go back between calls.
  KeySlot lowest(Time now) {
    if (!changed_.empty() || matches_[1].good_through < now)
      (lifetime_ | steepest_) >> 32U == 0 ? bring_to<std::uint64_t>(now) : bring_to<Uint128>(now);
    return matches_[1].winner;
  }

 private:
  struct Match {
    Time good_through = kLatest;      // for this match and all below it
    Time own_good_through = kLatest;  // for this match, while its players stay the same
    KeySlot winner = kNoSlot;
    bool is_changed = false;  // of a leaf
  };

  // Nothing is played yet, since some lines may be past their lifetime and about to go.
  void enter(KeySlot id, KeySlot player) {
    Match& leaf = matches_[lines_.size() + id];
    leaf.winner = player;
    if (!std::exchange(leaf.is_changed, true)) append(changed_, id);
  }

  template <class Rank>
  [[gnu::noinline, gnu::flatten]] void bring_to(Time now) {
    lines_[kNoSlot] = {steepest_, now, UINT64_MAX};  // an absent player loses to all
    for (const KeySlot id : changed_) {
      matches_[lines_.size() + id].is_changed = false;
      replay_from<Rank>((lines_.size() + id) / 2, id, now);
    }
    changed_.clear();
    while (matches_[1].good_through < now) {
      std::size_t at = 1;
      while (matches_[at].own_good_through >= now)
        at = 2 * at + (matches_[2 * at].good_through < now ? 0 : 1);
      replay_from<Rank>(at, kNoSlot, now);
    }
  }

  // Goes up for as long as a match sends up another player than before, or the one whose line has changed.
  template <class Rank>
  void replay_from(std::size_t at, KeySlot changed, Time now) {
    for (bool is_new = true; at > 0 && is_new; at /= 2) {
      const KeySlot before = matches_[at].winner;
      play<Rank>(at, now);
      is_new = ((matches_[at].winner ^ before) | (before == changed ? 1U : 0U)) != 0;
    }
    for (; at > 0; at /= 2) sum_up(at);
  }

  // Who wins is hard to predict, so this does not branch on it. `Rank` must hold every rank, and one more.
  template <class Rank>
  void play(std::size_t at, Time now) {
    const std::array players{matches_[2 * at].winner, matches_[2 * at + 1].winner};
    const Line& first = lines_[players[0]];
    const Line& second = lines_[players[1]];
    const Rank first_rank = Rank{first.slope} * (lifetime_ - elapsed(first.start, now));
    const Rank second_rank = Rank{second.slope} * (lifetime_ - elapsed(second.start, now));
    // The lower sequence wins a tie.
    const std::size_t won = second_rank < first_rank + (second.sequence < first.sequence ? 1U : 0U) ? 1 : 0;
    const Rank lead = ((second_rank - first_rank) ^ (Rank{0} - won)) + won;
    const std::uint64_t winner_slope = lines_[players[won]].slope;
    const std::uint64_t loser_slope = winner_slope ^ first.slope ^ second.slope;
    // The last time at which the loser has surely not caught up. Capping a lead only brings that forward.
    const auto capped = static_cast<std::uint64_t>(std::min<Rank>(lead - (lead > 0 ? 1U : 0U), UINT64_MAX));
    const Age lasts = capped / std::max<std::uint64_t>(loser_slope - winner_slope, 1);
    const Age if_never =
        0 - (static_cast<Age>(loser_slope <= winner_slope) | static_cast<Age>(players[1 - won] == kNoSlot));
    matches_[at].winner = players[won];
    matches_[at].own_good_through =
        static_cast<Time>(static_cast<Age>(now) + std::min(lasts | if_never, elapsed(now, kLatest)));
    sum_up(at);
  }

  void sum_up(std::size_t at) {
    matches_[at].good_through =
        std::min(matches_[at].own_good_through,
                 std::min(matches_[2 * at].good_through, matches_[2 * at + 1].good_through));
  }

  // The tree becomes the first part of a larger one, whose other players are absent.
  [[gnu::noinline]] void grow() {
    std::vector<Match> matches(2 * matches_.size());
    for (std::size_t at = 1; at < matches_.size(); ++at) matches[at + std::bit_floor(at)] = matches_[at];
    matches[1] = {matches_[1].good_through, kLatest, matches_[1].winner};
    matches_ = std::move(matches);
    lines_.resize(2 * lines_.size());
    changed_.reserve(lines_.size());
  }

  Age lifetime_;
  std::uint64_t steepest_ = 0;  // at least
  std::vector<Line> lines_ = std::vector<Line>(2);
  std::vector<Match> matches_ = std::vector<Match>(4);  // a binary tree from 1, whose leaves are the ids
  std::vector<KeySlot> changed_;
};

}  // namespace spillway
