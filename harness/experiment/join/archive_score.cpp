#include <algorithm>
#include <bit>

#include <spillway/harness/experiment/join/archive_score.hpp>

namespace spillway {
namespace {

constexpr std::size_t kWordBits = 64;

// Which tuples miss a partner is hard to predict, so nothing here branches on it.
void set_bit_if(std::vector<std::uint64_t>& words, std::size_t bit, bool condition) {
  words[bit / kWordBits] |= std::uint64_t{condition} << bit % kWordBits;
}

// Each side looks ahead to the end of its tuple's reach, and notes each group's latest event on the way.
void find_last_partners_of(const JoinJob& job, Pool pool, Age reach, Age delay,
                           std::span<std::uint32_t> found) {
  const std::span<const TraceEvent> events = job.trace.events;
  std::vector<PerSide<std::size_t>> latest(job.trace.keys.size());
  for (std::size_t own = 0, ahead = 0; own < events.size(); ++own) {
    const auto& [time, key, side] = events[own];
    for (; ahead < events.size() && elapsed(time, events[ahead].time) <= reach; ++ahead)
      latest[events[ahead].key][events[ahead].side] = ahead;
    const std::size_t last = std::max(latest[key][other(side)], own);
    const bool counts = (delay == 0 && job.counted_from == kEarliest) ||
                        (elapsed(time, events[last].time) >= delay && events[last].time >= job.counted_from);
    if (counts && covers(pool, side))
      found[own] = static_cast<std::uint32_t>(std::min<std::size_t>(last - own, UINT32_MAX));
  }
}

}  // namespace

std::span<const std::uint32_t> LastPartners::by_event() const {
  std::call_once(once_, [this] {
    const Interval& interval = job_.interval;
    found_.resize(job_.trace.events.size());
    if (interval.reach(Side::Left) == interval.reach(Side::Right))
      return find_last_partners_of(job_, Pool::Both, interval.reach(Side::Left), 0, found_);
    for (const Side side : kSides) {
      if (interval.waits(side))
        find_last_partners_of(job_, pool_of(side), interval.reach(side), interval.delay(side), found_);
    }
  });
  return found_;
}

ArchiveScore::ArchiveScore(const JoinJob& job, const LastPartners& last_partners)
    : job_(job),
      last_partners_(last_partners),
      reach_{{job.interval.reach(Side::Left), job.interval.reach(Side::Right)}},
      delay_(std::max(job.interval.delay(Side::Left), job.interval.delay(Side::Right))),
      shed_(job.trace.keys.size()),
      has_missed_(job.trace.events.size() / kWordBits + 1) {}

[[gnu::flatten]] void ArchiveScore::advance(std::size_t end, std::span<const JoinLog::Exit> exits) {
  if (to_last_partner_.empty()) {
    if (exits.empty()) return void(next_ = end);
    to_last_partner_ = last_partners_.by_event();
  }
  for (const auto& [event, seen, why] : exits) {
    meet_until(seen);
    set_bit_if(has_missed_, event, event + to_last_partner_[event] >= seen);
    delay_ > 0 ? too_young_.push(event) : note_ripe(job_.trace.events[event]);
  }
  meet_until(end);
}

std::uint64_t ArchiveScore::complete() const {
  std::uint64_t complete = job_.trace.events.size();
  for (const std::uint64_t word : has_missed_) complete -= static_cast<unsigned>(std::popcount(word));
  return complete;
}

void ArchiveScore::note_ripe(const TraceEvent& tuple) {
  Shed& shed = shed_[tuple.key][tuple.side];
  shed = {std::max(shed.latest_deadline, after(tuple.time, reach_[tuple.side])), true};
}

void ArchiveScore::meet_until(std::size_t end) {
  const std::span<const TraceEvent> events = job_.trace.events;
  for (std::size_t event = next_; event < end; ++event) {
    const auto [time, key, side] = events[event];
    for (; !too_young_.empty() && elapsed(events[too_young_.top()].time, time) >= delay_; too_young_.pop())
      note_ripe(events[too_young_.top()]);
    const Shed& shed = shed_[key][other(side)];
    if (time >= job_.counted_from)
      set_bit_if(has_missed_, event, std::min<bool>(shed.has_any, time <= shed.latest_deadline));
  }
  next_ = std::max(next_, end);
}

}  // namespace spillway
