// Flink SQL's interval join. A row is stored unless the watermark has passed its last partner's time, and a
// timer for each key and side frees it once that has. A late row is not dropped, but meets whatever is still
// stored.
#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

#include <spillway/harness/experiment/engines/engine_rules.hpp>

namespace spillway {
namespace {

// One type serves every heap here, since each takes long to compile. The greatest is on top.
using Ranked = std::pair<Time, std::size_t>;
using RankHeap = std::priority_queue<Ranked>;

class FlinkJoin {
 public:
  FlinkJoin(const EngineRows& rows, Interval interval)
      : rows_(rows), interval_(interval), stored_(rows), has_timer_(rows.group_starts.size()) {}

  void advance(Time watermark) {
    watermark_ = watermark;
    while (!timers_.empty() && -timers_.top().first <= watermark) {
      const auto group = static_cast<std::uint32_t>(timers_.top().second);
      timers_.pop();
      has_timer_[group] = false;
      if (const EngineRow* next = free_expired(group)) set_timer(*next);
    }
  }

  // Returns the row's results.
  std::uint64_t take(const EngineRow& row) {
    std::uint64_t results = 0;
    const Time last_partner = row.time + reach_of(interval_, row.side());
    if (freed_to_[other(row.side())] < last_partner) {
      results = stored_.count(row.partners(), rows_.partners_of(row, interval_));
      free_expired(row.partners());
    }
    if (watermark_ < last_partner) {
      stored_.add(row);
      held_.add(row);
      // A timer is never moved, so a row that comes out of order may outstay its time.
      if (!has_timer_[row.group]) set_timer(row);
    }
    return results;
  }

  [[nodiscard]] const HeldState& held() const { return held_; }

 private:
  void set_timer(const EngineRow& row) {
    has_timer_[row.group] = true;
    timers_.emplace(-(row.time + reach_of(interval_, row.side()) + 1), row.group);
  }

  // Returns the earliest row that stays, or null.
  const EngineRow* free_expired(std::uint32_t group) {
    const auto side = static_cast<Side>(group & 1U);
    freed_to_[side] = watermark_ - reach_of(interval_, side) - 1;
    const EngineRow* row = stored_.earliest(group);
    for (; row != nullptr && row->time <= freed_to_[side]; row = stored_.earliest(group)) {
      stored_.remove(*row);
      held_.remove(*row);
    }
    return row;
  }

  const EngineRows& rows_;
  Interval interval_;
  StoredRows stored_;
  HeldState held_;
  RankHeap timers_;  // by their negated times
  std::vector<bool> has_timer_;
  PerSide<Time> freed_to_{{kNoClock, kNoClock}};
  Time watermark_ = kNoClock;
};

// The intervals that make enough pairs and hold no other that does, from the latest to the earliest.
std::vector<Interval> tight_intervals(const IntervalSearch& search) {
  // A pair needs an interval that holds its delay, and keeps its first row until the second comes.
  const auto needs_of = [&](const EnginePair& pair) {
    const Time stay = pair.behind_clock - search.lateness;
    return pair.first == Side::Left ? Interval{pair.delay, std::max(pair.delay, stay)}
                                    : Interval{std::min(pair.delay, -stay), pair.delay};
  };
  RankHeap by_lower;
  for (std::size_t at = 0; at < search.pairs.size(); ++at) {
    const auto [lower, upper] = needs_of(search.pairs[at]);
    if (lower >= search.widest.lower && upper <= search.widest.upper) by_lower.emplace(lower, at);
  }
  std::vector<Interval> tight;
  RankHeap least_uppers;
  while (!by_lower.empty()) {
    const auto [lower, at] = by_lower.top();
    by_lower.pop();
    least_uppers.emplace(needs_of(search.pairs[at]).upper, 0);
    if (least_uppers.size() > search.needed) least_uppers.pop();
    if (least_uppers.size() < search.needed || (!by_lower.empty() && by_lower.top().first == lower)) continue;
    if (tight.empty() || least_uppers.top().first < tight.back().upper)
      tight.push_back({lower, least_uppers.top().first});
  }
  return tight;
}

// As if every row were freed on time, which makes it grow with each end of the interval.
Time prompt_state(const IntervalSearch& search, Interval interval) {
  const HeldState peak = search.rows.peak_held(search.end, [&](const EngineRow& row) {
    const Time watermark = row.clock - engine_delay(search.lateness);
    return PerSide<Time>{{watermark - interval.upper, watermark + interval.lower}};
  });
  return static_cast<Time>(peak.bytes > 0 ? peak.bytes : peak.rows);
}

}  // namespace

EngineRun run_flink(const EngineRows& rows, Interval interval, Time lateness) {
  EngineRun run;
  FlinkJoin join(rows, interval);
  for (std::size_t at = 0; at < rows.rows.size(); ++at) {
    join.advance(rows.rows[at].clock - engine_delay(lateness));
    run.results[rows.tenth_of(at)] += join.take(rows.rows[at]);
    run.peak.raise_to(join.held());
  }
  return run;
}

// Branch and bound: every interval between two tight ones holds at least what their overlap does.
std::optional<Interval> search_flink(const IntervalSearch& search) {
  constexpr std::size_t kRowsToSpend = 40'000'000;
  constexpr std::size_t kMinTries = 12;
  const std::vector<Interval> tight = tight_intervals(search);
  if (tight.empty()) return std::nullopt;
  Ranked best{kLatest, 0};
  RankHeap open;                                // negated bounds, and first intervals
  std::vector<std::size_t> ends(tight.size());  // by those
  const auto split = [&](std::size_t first, std::size_t end) {
    if (first == end) return;
    ends[first] = end;
    open.emplace(-prompt_state(search, {tight[first].lower, tight[end - 1].upper}), first);
  };
  split(0, tight.size());
  for (std::size_t tries = std::max(kMinTries, kRowsToSpend / (3 * search.end + 1)); tries > 0; --tries) {
    if (open.empty() || -open.top().first >= best.first) break;
    const std::size_t first = open.top().second;
    const std::size_t end = ends[first];
    const std::size_t middle = std::midpoint(first, end - 1);
    open.pop();
    best = std::min(best, Ranked{prompt_state(search, tight[middle]), middle});
    if (!search.has_time()) break;
    split(first, middle);
    split(middle + 1, end);
  }
  return tight[best.second];
}

}  // namespace spillway
