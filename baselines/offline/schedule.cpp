#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/baselines/offline/schedule.hpp>
#include <spillway/baselines/offline/stay_worth.hpp>
#include <spillway/core/join/join.hpp>
#include <spillway/core/support/indexed_heap.hpp>

namespace spillway::offline {
namespace {

class FollowSchedule : public JoinHooks {
 public:
  // The join's first event is the trace's event `first`.
  FollowSchedule(const Problem& problem, std::span<const std::uint32_t> schedule, const Limits& limits,
                 std::size_t first)
      : variant_(problem.variant),
        schedule_(schedule),
        limits_(limits),
        pools_(limits.pools()),
        first_(first) {}

  void observe(const Arrival& arrival, const HeldTuples& /*held*/) { latest_ = first_ + arrival.sequence; }
  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    taken_[arrival.side] += size_of(latest_);
    due_.push(slot, schedule_[latest_]);
  }
  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    taken_[held[slot].side] -= size_of(first_ + held[slot].sequence);
    due_.erase(slot);
  }

  [[nodiscard]] Slot early_victim(const HeldTuples& /*held*/) const {
    return !due_.empty() && due_.top().rank <= latest_ ? due_.top().id : kNoSlot;
  }

  // The limits are checked here because uneven ones are not among the operator's splits.
  void step_ended(const HeldTuples& held) const {
    for (const Pool pool : pools_) {
      const std::size_t taken =
          pool == Pool::Both ? taken_[Side::Left] + taken_[Side::Right] : taken_[static_cast<Side>(pool)];
      if (taken + variant_.key_bytes * held.keys() > limits_[pool]) throw Overfull(latest_);
    }
  }

  static Slot victim(Pool /*pool*/, const HeldTuples& /*held*/) { return kNoSlot; }

 private:
  [[nodiscard]] std::size_t size_of(std::size_t event) const {
    return variant_.sizes.empty() ? 1 : variant_.sizes[event];
  }

  Variant variant_;
  PerSide<std::size_t> taken_;
  std::span<const std::uint32_t> schedule_;
  Limits limits_;
  std::vector<Pool> pools_;
  IndexedHeap<std::uint32_t> due_;
  std::uint64_t first_;
  std::uint64_t latest_ = 0;
};

using ReplayJoin = Join<KeyNumber, EventNumber, FollowSchedule>;

// What the events from `first` up to `end` make. Starting one window earlier puts the operator in the state
// that it would have reached from the trace's start.
long double replay_slice(const Problem& problem, std::span<const std::uint32_t> schedule,
                         const Limits& limits, std::size_t first, std::size_t end) {
  const auto events = problem.events;
  const auto is_long_gone = [&](const TraceEvent& event) {
    return elapsed(event.time, events[first].time) >= problem.interval.window();
  };
  const auto start = static_cast<std::size_t>(
      std::ranges::partition_point(events.first(first), is_long_gone) - events.begin());
  const bool takes_first = problem.variant.match == Match::First;
  ReplayJoin join({.interval = problem.interval, .step = problem.step, .match = problem.variant.match},
                  FollowSchedule(problem, schedule, limits, start));
  std::uint64_t results = 0;
  long double worth = 0;
  for (std::size_t at = start; at < end; ++at) {
    const auto event = [&] {
      return ReplayJoin::Event{events[at].side, events[at].time, KeyNumber{events[at].key},
                               EventNumber{at - start}};
    };
    const bool counts = at >= first && events[at].time >= problem.counted_from;
    if (problem.is_weighted() || takes_first) {
      join.push(event(), [&](EventNumber left_number, EventNumber right_number) {
        const std::size_t left = start + static_cast<std::size_t>(left_number);
        const std::size_t right = start + static_cast<std::size_t>(right_number);
        if (!counts || (takes_first && problem.first_partner[left] != right)) return;
        worth += problem.is_weighted()
                     ? worth_of(problem.pair_worth, problem.weights[left], problem.weights[right])
                     : 1;
      });
    } else {
      const std::size_t made = join.push(event());
      results += counts ? made : 0;
    }
  }
  if (problem.ends_step(end - 1)) join.end_tick();
  return worth + static_cast<long double>(results);
}

}  // namespace

Schedule empty_schedule(std::size_t events) {
  Schedule schedule(events);
  std::iota(schedule.begin(), schedule.end(), 0U);
  return schedule;
}

std::vector<std::uint32_t> replay_sheddings(const Problem& problem, std::span<const std::uint32_t> schedule,
                                            const Limits& limits) {
  ReplayJoin join({.interval = problem.interval, .step = problem.step, .match = problem.variant.match},
                  FollowSchedule(problem, schedule, limits, 0));
  struct ShedLog {
    const JoinCounts& counts;
    std::vector<std::uint32_t> before;

    void departed(EventNumber event, Departure why) {
      if (why == Departure::Shed)
        before[static_cast<std::size_t>(event)] = static_cast<std::uint32_t>(counts.events);
    }
  } shed{join.counts(), std::vector<std::uint32_t>(problem.events.size(), kNoEvent)};
  for (const auto& [time, key, side] : problem.events)
    join.push({side, time, KeyNumber{key}, EventNumber{join.counts().events}}, shed);
  join.end_tick(shed);
  return std::move(shed.before);
}

double replay(const Problem& problem, std::span<const std::uint32_t> schedule, const Limits& limits) {
  constexpr std::size_t kMinSlice = 100'000;
  constexpr std::size_t kMaxSlices = 16;
  const auto events = problem.events;
  if (events.empty()) return 0;
  if (problem.is_weighted() && problem.has_many_pairs) {
    const StayWorth worth(events, problem.interval, problem.counted_from, problem.weights,
                          problem.pair_worth);
    return static_cast<double>(worth(replay_sheddings(problem, schedule, limits)));
  }
  // A slice of under four windows would spend too much of its time catching up.
  // Under Match::First, what is held may depend on any earlier match.
  const std::size_t windows =
      problem.variant.match == Match::First
          ? 0
          : elapsed(events.front().time, events.back().time) / problem.interval.window();
  std::vector<long double> made(
      std::clamp<std::size_t>(std::min(events.size() / kMinSlice, windows / 4), 1, kMaxSlices));
  for_each_in_parallel(made.size(), [&](std::size_t slice) {
    made[slice] = replay_slice(problem, schedule, limits, slice * events.size() / made.size(),
                               (slice + 1) * events.size() / made.size());
  });
  return static_cast<double>(std::accumulate(made.begin(), made.end(), 0.0L));
}

}  // namespace spillway::offline
