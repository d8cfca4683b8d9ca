#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>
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

  struct Player {
    Line line;
    KeySlot id = kNoSlot;
    bool is_changed = false;
  };

  explicit FallingRanks(Age lifetime) : lifetime_(lifetime) { reseat(); }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(players_, matches_, seat_of_, free_, changed_); }

  // About what the next few players would add to that.
  [[nodiscard]] std::size_t growth() const { return free_.size() < kSpareSeats ? bytes() : 0; }

  // No line may be older than the lifetime.
  [[nodiscard]] Uint128 rank(const Line& line, Time now) const {
    return rank_as<Uint128>(line, now, lifetime_);
  }
  [[nodiscard]] std::uint64_t capped_rank(const Line& line, Time now) const {
    return static_cast<std::uint64_t>(std::min<Uint128>(rank(line, now), UINT64_MAX));
  }

  void add(KeySlot id, const Line& line) {
    if (free_.empty()) [[unlikely]]
      reseat();
    const Seat seat = grown_to(seat_of_, id) = free_.back();
    free_.pop_back();
    players_[seat].id = id;
    matches_[players_.size() + seat].winner = seat;
    change(id, line);
  }

  void change(KeySlot id, const Line& line) {
    players_[seat_of_[id]].line = line;
    steepest_ |= line.slope;
    note_change(seat_of_[id]);
  }

  void erase(KeySlot id) {
    const Seat seat = seat_of_[id];
    players_[seat].id = kNoSlot;
    matches_[players_.size() + seat].winner = kAbsent;
    note_change(seat);
    append(free_, seat);
    if (free_.size() > players_.size() / 2 + kSpareSeats) [[unlikely]]
      reseat();
  }

  // With none, its id is kNoSlot. Time must not go back between calls.
  const Player& lowest(Time now) {
    if (matches_[1].good_through < now || !changed_.empty())
      steepest_ <= narrow_slopes_ ? bring_to<std::uint64_t>(now) : bring_to<Uint128>(now);
    return players_[matches_[1].winner];
  }

  // No rank is lower.
  std::uint64_t floor(Time now) {
    const Player& player = lowest(now);
    return player.id == kNoSlot ? UINT64_MAX : capped_rank(player.line, now);
  }

  void serialize(StateArchive& archive) { archive(steepest_, players_, matches_, seat_of_, free_, changed_); }

 private:
  using Seat = std::uint32_t;
  static constexpr Seat kAbsent = 0;
  static constexpr std::size_t kSpareSeats = 8;

  struct Match {
    Time good_through = kLatest;      // for this match and all below it
    Time own_good_through = kLatest;  // for this match, while its players stay the same
    Seat winner = kAbsent;
  };

  template <class Rank>
  static Rank rank_as(const Line& line, Time now, Age lifetime) {
    return Rank{line.slope} * (lifetime - elapsed(line.start, now));
  }

  // Nothing is played yet, since some lines may be past their lifetime and about to go.
  void note_change(Seat seat) {
    if (!std::exchange(players_[seat].is_changed, true)) append(changed_, seat);
  }

  // `Rank` must hold every rank, and its sign too if it is 64 bits wide.
  template <class Rank>
  [[gnu::noinline, gnu::flatten]] void bring_to(Time now) {
    players_[kAbsent].line = {steepest_, now, UINT64_MAX};  // loses to all
    if (std::exchange(players_[kAbsent].is_changed, false)) [[unlikely]] {
      for (std::size_t at = players_.size() - 1; at > 0; --at) replay<Rank>(2 * at, at, now);
    }
    for (const Seat seat : changed_) {
      players_[seat].is_changed = false;
      replay<Rank>(players_.size() + seat, 1, now);
    }
    changed_.clear();
    while (matches_[1].good_through < now) {
      std::size_t at = 1;
      while (matches_[at].own_good_through >= now)
        at = 2 * at + (matches_[2 * at].good_through < now ? 0 : 1);
      replay<Rank>(2 * at, 1, now);
    }
  }

  // Plays the matches above `at`, through `last`. The winner is carried up, so that no match waits for the
  // one below to be stored. Who wins is hard to predict, so nothing branches on it.
  template <class Rank>
  void replay(std::size_t at, std::size_t last, Time now) {
    Match* const matches = matches_.data();
    const Player* const players = players_.data();
    const auto rank_of = [now, lifetime = lifetime_](const Line& line) {
      return rank_as<Rank>(line, now, lifetime);
    };
    Seat winner = matches[at].winner;
    Time good_through = matches[at].good_through;
    Rank rank = rank_of(players[winner].line);
    for (; at > last; at /= 2) {
      const Match& sibling = matches[at ^ 1U];
      const Line& own = players[winner].line;
      const Line& rival = players[sibling.winner].line;
      const Rank rival_rank = rank_of(rival);
      const Age lasts =
          time_before_crossing(difference(rival_rank, rank), difference(Rank{rival.slope}, Rank{own.slope}));
      const auto own_good_through =
          static_cast<Time>(static_cast<Age>(now) + std::min(lasts, elapsed(now, kLatest)));
      const bool is_lost = rival_rank < rank + (rival.sequence < own.sequence ? 1U : 0U);
      winner ^= (winner ^ sibling.winner) & (0U - static_cast<Seat>(is_lost));
      rank = std::min(rank, rival_rank);
      good_through = std::min(good_through, std::min(sibling.good_through, own_good_through));
      matches[at / 2] = {good_through, own_good_through, winner};
    }
  }

  static double difference(std::uint64_t a, std::uint64_t b) {
    return static_cast<double>(static_cast<std::int64_t>(a - b));
  }
  // In three pieces, since the plain conversion is a call and its sign a branch.
  static double difference(Uint128 a, Uint128 b) {
    constexpr unsigned kBits = 43;
    const auto piece = [&](unsigned at) {
      return static_cast<std::int64_t>((a - b) >> at * kBits & ((Uint128{1} << kBits) - 1));
    };
    const std::int64_t top = piece(2) - (static_cast<std::int64_t>(a < b) << (128 - 2 * kBits));
    return (static_cast<double>(top) * 0x1p43 + static_cast<double>(piece(1))) * 0x1p43 +
           static_cast<double>(piece(0));
  }

  // How long two lines surely keep their order, which is 2^60 or more if they are parallel or have crossed.
  // The margin is more than rounding can take. Adding `kWhole` rounds into the low bits, with no check of
  // range.
  static Age time_before_crossing(double ranks_apart, double slopes_apart) {
    constexpr double kWhole = 0x1.8p52;
    const double until = ranks_apart / slopes_apart * (1 - 0x1p-40) - 0.5;
    return std::bit_cast<Age>(until + kWhole) - std::bit_cast<Age>(kWhole);
  }

  // Fits the tree to its players, so that it is no deeper than they need. Every match is then to be played,
  // which a change of the absent player stands for.
  [[gnu::noinline]] void reseat() {
    std::erase_if(players_, [](const Player& player) { return player.id == kNoSlot; });
    players_.insert(players_.begin(), Player{});
    const std::size_t taken = players_.size();
    const std::size_t seats = taken + taken / 2 + kSpareSeats;
    players_.reserve(seats);
    players_.resize(seats);
    matches_.assign(2 * seats, {});
    free_.clear();
    for (std::size_t seat = seats - 1; seat >= taken; --seat) free_.push_back(static_cast<Seat>(seat));
    for (Seat seat = 1; seat < taken; ++seat) {
      players_[seat].is_changed = false;
      seat_of_[players_[seat].id] = matches_[seats + seat].winner = seat;
    }
    changed_.clear();
    note_change(kAbsent);
  }

  Age lifetime_;
  // Up to this slope, every rank fits a signed word.
  std::uint64_t narrow_slopes_ = INT64_MAX / std::max<Age>(lifetime_, 1);
  std::uint64_t steepest_ = 0;   // at least
  std::vector<Player> players_;  // by seat
  std::vector<Match> matches_;   // a binary tree from 1, whose leaves are the seats
  std::vector<Seat> seat_of_;    // by id
  std::vector<Seat> free_;
  std::vector<Seat> changed_;
};

}  // namespace spillway
