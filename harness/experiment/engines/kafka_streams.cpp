// Kafka Streams' join of two streams. Each side's store answers for the interval's width plus the grace,
// counted back from that side's own latest row, and frees whole segments once they are older.
#include <algorithm>
#include <tuple>

#include <spillway/harness/experiment/engines/engine_rules.hpp>

namespace spillway {
namespace {

constexpr Time kShortestSegment = 60'000;

// A store's earliest answer is a millisecond after its latest time less its retention.
Time answers_for(Time width, Time lateness) { return width + engine_delay(lateness) - 1; }

struct Placing {
  Interval interval;
  std::size_t made = 0;
  std::size_t expired = 0;  // pairs in the interval whose first row is no longer answered for

  [[nodiscard]] auto drawbacks() const {
    return std::tuple(expired, ~made, std::abs(interval.lower + interval.upper));
  }
};

// Among the intervals of this width that make enough, the one that keeps most nearly what it says.
std::optional<Interval> place_interval(const IntervalSearch& search, Time width) {
  const std::span<const EnginePair> pairs = search.pairs;
  const auto is_made = [&](const EnginePair& pair) {
    return pair.behind_side <= answers_for(width, search.lateness);
  };
  std::optional<Placing> best;
  // One that is best has a pair at one of its ends.
  for (const Time offset : {Time{0}, width}) {
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t made = 0;
    for (const EnginePair& anchor : pairs) {
      const Time lower = std::clamp(anchor.delay - offset, search.widest.lower, search.widest.upper - width);
      for (; end < pairs.size() && pairs[end].delay <= lower + width; ++end)
        made += is_made(pairs[end]) ? 1U : 0U;
      for (; first < end && pairs[first].delay < lower; ++first) made -= is_made(pairs[first]) ? 1U : 0U;
      const Placing placing{{lower, lower + width}, made, end - first - made};
      if (made >= search.needed && (!best || placing.drawbacks() < best->drawbacks())) best = placing;
    }
  }
  return best ? std::optional(best->interval) : std::nullopt;
}

}  // namespace

EngineRun run_kafka_streams(const EngineRows& rows, Interval interval, Time lateness) {
  const Time width = interval.upper - interval.lower;
  const Time retention = width + engine_delay(lateness);
  const Time segment = std::max(retention / 2, kShortestSegment);
  PerSide<Time> floors{{kNoClock, kNoClock}};
  const auto floors_at = [&](const EngineRow& row) {
    const Time oldest = row.time - retention;
    floors[row.side()] = std::max(floors[row.side()], oldest - (oldest % segment + segment) % segment);
    return floors;
  };
  return {rows.results(interval, answers_for(width, lateness)), rows.peak_held(rows.rows.size(), floors_at)};
}

// The state depends on the width alone, and grows with it, but for where the segments happen to begin.
std::optional<Interval> search_kafka_streams(const IntervalSearch& search) {
  Time least = 0;
  Time most = search.widest.upper - search.widest.lower;
  std::optional<Interval> best = place_interval(search, most);
  while (best && least < most && search.has_time()) {
    const Time middle = (least + most) / search.grain / 2 * search.grain;
    if (const std::optional<Interval> placed = place_interval(search, middle)) {
      best = placed;
      most = middle;
    } else {
      least = middle + search.grain;
    }
  }
  return best;
}

}  // namespace spillway
