#pragma once

#include <algorithm>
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
// rather than visited. It makes the same results as `prob` with a shared pool and a step per tuple.
class TextbookProb {
 public:
  TextbookProb(Interval interval, std::size_t memory)
      : reach_{{interval.reach(Side::Left), interval.reach(Side::Right)}},
        delay_(std::max(interval.delay(Side::Left), interval.delay(Side::Right))),
        waits_{{interval.waits(Side::Left), interval.waits(Side::Right)}},
        memory_(memory) {}

  // Returns how many results the event made.
  std::size_t push(Time time, Side side, std::uint32_t key) {
    expire(time, Side::Left);
    if (has_two_queues()) expire(time, Side::Right);
    PerSide<Group>& groups = groups_[key];
    Group& own = groups[side];
    Group& opposite = groups[other(side)];
    const std::size_t results = opposite.held.size() - (delay_ > 0 ? too_young(opposite, time) : 0);

    ++totals_[side];
    change(opposite, other(side), [&] { ++opposite.partners; });
    if (!waits_[side]) return results;

    if (own.held.empty()) own.place = ranks_[side].insert({own.partners, sequence_, &own}).first;
    own.held.push_back(sequence_);
    const Arrived arrived{time, sequence_++, &own, side};
    arrivals_[has_two_queues() ? side : Side::Left].push_back(arrived);
    if (delay_ > 0) young_.push_back(arrived);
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

  // Where both sides live equally long, they expire in one order.
  [[nodiscard]] bool has_two_queues() const { return reach_[Side::Left] != reach_[Side::Right]; }

  // How many of the group's tuples have not yet reached the interval.
  std::size_t too_young(const Group& group, Time now) {
    while (!young_.empty() && elapsed(young_.front().time, now) >= delay_) young_.pop_front();
    if (young_.empty()) return 0;
    std::size_t count = 0;
    for (auto tuple = group.held.rbegin(); tuple != group.held.rend() && *tuple >= young_.front().sequence;
         ++tuple)
      ++count;
    return count;
  }

  void expire(Time now, Side queue) {
    std::deque<Arrived>& arrivals = arrivals_[queue];
    for (; !arrivals.empty() && elapsed(arrivals.front().time, now) > reach_[queue]; arrivals.pop_front()) {
      const Arrived& tuple = arrivals.front();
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

  PerSide<Age> reach_;
  Age delay_;  // of the one side that waits, if the interval leaves out zero
  PerSide<bool> waits_;
  std::size_t memory_;
  std::unordered_map<std::uint32_t, PerSide<Group>> groups_;
  PerSide<std::set<Rank>> ranks_;
  PerSide<std::deque<Arrived>> arrivals_;  // the window's events, held or not
  std::deque<Arrived> young_;              // those within the delay
  PerSide<std::uint64_t> totals_;
  std::uint64_t sequence_ = 0;
  std::size_t size_ = 0;
};

}  // namespace spillway
