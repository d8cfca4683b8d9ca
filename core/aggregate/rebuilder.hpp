#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// Turns the corners of many series back into readings, and gives them to an aggregate pane by pane. Dropped
// readings are taken to be evenly spaced. Where a corner's cell is empty, that column holds its last value.
class Rebuilder {
 public:
  enum class Shape : std::uint8_t { Steps, LinesByCount, LinesByTime };

  Rebuilder(Shape shape, std::uint32_t columns) : shape_(shape), columns_(columns) {}

  // Every reading comes here first.
  void note(const Reading& reading, bool counts_seen) {
    const std::span<Trail> trails = trails_of(reading.source);
    for (std::uint32_t column = 0; column < columns_; ++column) {
      Trail& trail = trails[column];
      trail.last = reading.value_in(column);
      if (std::isnan(trail.last)) continue;
      if (trail.pending++ == 0) trail.first_time = reading.time;
      if (counts_seen && trail.seen++ == 0)
        append(seen_, {reading.time, reading.source, reading.group, column});
    }
  }

  // The source's last reading stays.
  void add_corner(const Reading& reading, const std::optional<Quality>& quality) {
    const std::span<Trail> trails = trails_of(reading.source);
    for (std::uint32_t column = 0; column < columns_; ++column) {
      Trail& trail = trails[column];
      const std::uint64_t pending = std::exchange(trail.pending, 0);
      const bool has_value = !std::isnan(trail.last);
      if (!has_value && !trail.corner) continue;
      const Point from = trail.corner.value_or(Point{reading.time, trail.last});
      const Point to{reading.time, has_value ? trail.last : from.value};
      trail.corner = to;
      wait({.from = from,
            .to = to,
            .quality = quality,
            .dropped = pending - (has_value ? 1 : 0),
            .first_dropped = trail.first_time,
            .group = reading.group,
            .column = column,
            .ends_in_reading = has_value});
    }
  }

  // The next reading of this source starts a new series.
  void end_series(std::uint32_t source) {
    for (Trail& trail : trails_of(source)) trail = {.seen = trail.seen};
  }

  // Comes before a reading of a later pane is noted, and before a source's number is used again.
  [[gnu::noinline]] void settle_seen() {
    for (const auto& [time, source, group, column] : seen_) {
      wait({.from = {time},
            .to = {time},
            .group = group,
            .column = column,
            .seen = std::exchange(trails_of(source)[column].seen, 0)});
    }
    seen_.clear();
  }

  // Gives on all that comes before `horizon`, or everything. No later segment may start before that.
  [[gnu::noinline, gnu::flatten]] void release(std::optional<Time> horizon, Aggregate& aggregate,
                                               std::vector<Answer>& answers) {
    while (!waiting_.empty() && (!horizon || waiting_.front().time < *horizon)) {
      std::pop_heap(waiting_.begin(), waiting_.end());
      Segment& segment = waiting_.back();
      aggregate.advance(segment.time, answers);
      if (play_open_pane(segment, aggregate)) {
        std::push_heap(waiting_.begin(), waiting_.end());
      } else {
        waiting_.pop_back();
      }
    }
    if (horizon) aggregate.advance(*horizon, answers);
  }

  // With room for its lists to grow.
  [[nodiscard]] std::size_t bytes() const {
    return 2 * (waiting_.size() * sizeof(Segment) + seen_.size() * sizeof(Seen));
  }

  void serialize(StateArchive& archive) { archive(trails_, seen_, waiting_, added_); }

 private:
  struct Point {
    Time time = 0;
    double value = 0;
  };

  // One column of one source, since its last corner.
  struct Trail {
    std::optional<Point> corner{};
    std::uint64_t pending = 0;
    Time first_time = 0;
    double last = 0;
    std::uint64_t seen = 0;  // in the latest pane
  };

  struct Seen {
    Time time;
    std::uint32_t source;
    std::uint32_t group;
    std::uint32_t column;
  };

  struct Segment {
    Point from{};
    Point to{};
    std::optional<Quality> quality{};
    std::uint64_t dropped = 0;
    Time first_dropped = 0;
    std::uint32_t group = 0;
    std::uint32_t column = 0;
    std::uint64_t seen = 0;
    bool ends_in_reading = false;

    std::uint64_t played = 0;
    Time time = 0;  // from which it goes on
    std::uint64_t order = 0;

    bool operator<(const Segment& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }

    [[nodiscard]] Time time_of(std::uint64_t index) const {
      if (index == dropped) return to.time;
      const Age span = elapsed(first_dropped, std::max(first_dropped, to.time));
      return after(first_dropped, static_cast<Age>(Uint128{span} * index / dropped));
    }

    [[nodiscard]] double value_at(Time moment) const {
      if (moment <= from.time || to.time <= from.time) return from.value;
      return from.value + (to.value - from.value) * (static_cast<double>(elapsed(from.time, moment)) /
                                                     static_cast<double>(elapsed(from.time, to.time)));
    }
  };

  std::span<Trail> trails_of(std::uint32_t source) {
    const std::size_t first = std::size_t{source} * columns_;
    grown_to(trails_, first + columns_ - 1);
    return std::span(trails_).subspan(first, columns_);
  }

  void wait(Segment segment) {
    segment.time = shape_ == Shape::LinesByTime ? segment.from.time : segment.time_of(0);
    segment.order = added_++;
    append(waiting_, segment);
    std::push_heap(waiting_.begin(), waiting_.end());
  }

  // Returns whether some of the segment is left for later panes.
  bool play_open_pane(Segment& segment, Aggregate& aggregate) const {
    const PaneCursor& pane = aggregate.cursor();
    const bool is_timed = shape_ == Shape::LinesByTime;
    const bool ends_here = pane.holds(segment.to.time);
    const Time end = ends_here ? segment.to.time : pane.last() + 1;
    if (is_timed && segment.time < end) {
      aggregate.add_stretch(segment.group, segment.column,
                            (segment.value_at(segment.time) + segment.value_at(end)) / 2,
                            static_cast<double>(elapsed(segment.time, end)));
    }
    const double slope = shape_ == Shape::Steps ? 0
                                                : (segment.to.value - segment.from.value) /
                                                      static_cast<double>(segment.dropped + 1);
    for (; segment.played < segment.dropped; ++segment.played) {
      const Time time = is_timed || !ends_here ? segment.time_of(segment.played) : end;
      if (!pane.holds(time)) break;
      aggregate.add_rebuilt(segment.group,
                            is_timed ? segment.value_at(time)
                                     : segment.from.value + slope * static_cast<double>(segment.played + 1),
                            segment.column);
    }
    segment.time = is_timed ? end : segment.time_of(segment.played);
    if (!ends_here) return true;
    if (segment.seen > 0) aggregate.count_seen(segment.group, segment.column, segment.seen);
    if (segment.ends_in_reading)
      aggregate.add_corner(segment.group, segment.column, segment.to.value,
                           segment.quality ? &*segment.quality : nullptr);
    return false;
  }

  Shape shape_;
  std::uint32_t columns_;
  std::vector<Trail> trails_;  // by source, and then by column
  std::vector<Seen> seen_;
  std::vector<Segment> waiting_;  // a heap
  std::uint64_t added_ = 0;
};

}  // namespace spillway
