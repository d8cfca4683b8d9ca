#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <set>
#include <unordered_map>

#include <spillway/core/join/model.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

// PROB as one would write it with the standard containers, for the operator to be measured against. It
// takes the obvious savings: one look-up per event, groups ranked rather than tuples, and results counted
// rather than visited. It makes the same results as `prob` with a shared pool, a step per tuple and
// |right time - left time| < window.
class TextbookProb {
 public:
  TextbookProb(Age window, std::size_t memory) : window_(window), memory_(memory) {}

  // Returns how many results the event made.
  std::size_t push(Time time, Side side, std::uint32_t key) {
    expire(time);
    PerSide<Group>& groups = groups_[key];
    Group& own = groups[side];
    Group& opposite = groups[other(side)];
    const std::size_t results = opposite.held.size();

    ++totals_[side];
    change(opposite, other(side), [&] { ++opposite.partners; });

    if (own.held.empty()) own.place = ranks_[side].insert({own.partners, sequence_, &own}).first;
    own.held.push_back(sequence_);
    arrivals_.push_back({time, sequence_++, &own, side});
    if (++size_ > memory_) {
      const Side loser = side_of_lowest();
      drop_oldest(*ranks_[loser].begin()->group, loser);
    }
    return results;
  }

 private:
  struct Group;

  struct Rank {
    std::uint64_t partners;
    std::uint64_t oldest;
    Group* group;

    bool operator<(const Rank& rival) const {
      return partners == rival.partners ? oldest < rival.oldest : partners < rival.partners;
    }
  };

  // One side of one key.
  struct Group {
    std::uint64_t partners = 0;
    std::list<std::uint64_t> held;   // sequence numbers, oldest first
    std::set<Rank>::iterator place;  // while any are held
  };

  struct Arrived {
    Time time;
    std::uint64_t sequence;
    Group* group;
    Side side;
  };

  // Keeps the group in its place in the ranking while `edit` changes it.
  template <class Edit>
  void change(Group& group, Side side, Edit edit) {
    if (!group.held.empty()) ranks_[side].erase(group.place);
    edit();
    if (!group.held.empty())
      group.place = ranks_[side].insert({group.partners, group.held.front(), &group}).first;
  }

  void drop_oldest(Group& group, Side side) {
    change(group, side, [&] { group.held.pop_front(); });
    --size_;
  }

  void expire(Time now) {
    for (; !arrivals_.empty() && elapsed(arrivals_.front().time, now) >= window_; arrivals_.pop_front()) {
      const Arrived& tuple = arrivals_.front();
      const bool is_held = !tuple.group->held.empty() && tuple.group->held.front() == tuple.sequence;
      if (is_held) drop_oldest(*tuple.group, tuple.side);
    }
  }

  [[nodiscard]] Side side_of_lowest() const {
    if (ranks_[Side::Left].empty()) return Side::Right;
    if (ranks_[Side::Right].empty()) return Side::Left;
    const Rank& left = *ranks_[Side::Left].begin();
    const Rank& right = *ranks_[Side::Right].begin();
    const Uint128 left_share = Uint128{left.partners} * totals_[Side::Left];
    const Uint128 right_share = Uint128{right.partners} * totals_[Side::Right];
    const bool is_left = left_share == right_share ? left.oldest < right.oldest : left_share < right_share;
    return is_left ? Side::Left : Side::Right;
  }

  Age window_;
  std::size_t memory_;
  std::unordered_map<std::uint32_t, PerSide<Group>> groups_;
  PerSide<std::set<Rank>> ranks_;
  std::deque<Arrived> arrivals_;  // the window's events, held or not
  PerSide<std::uint64_t> totals_;
  std::uint64_t sequence_ = 0;
  std::size_t size_ = 0;
};

}  // namespace spillway
