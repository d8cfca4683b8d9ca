#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <queue>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>

namespace spillway {

// Turns the corners of many series back into readings, and gives them to an aggregate pane by pane.
class Rebuilder {
 public:
  // A kept reading, and the dropped ones that led up to it, which are taken to be evenly spaced.
  struct Segment {
    Reading corner;  // its quality is the next member
    std::optional<Quality> quality;
    std::uint64_t dropped;
    Time first_dropped;
    double from;   // the value of the corner before
    double slope;  // per reading
  };

  void add(const Segment& segment) { waiting_.push({segment, 0, time_of(segment, 0), added_++}); }

  // Gives on all that comes before `horizon`, or everything. No later segment may start before that.
  void release(std::optional<Time> horizon, Aggregate& aggregate, std::vector<Answer>& answers) {
    while (!waiting_.empty() && (!horizon || waiting_.top().time < *horizon)) {
      Progress progress = waiting_.top();
      waiting_.pop();
      aggregate.advance(progress.time, answers);
      if (play_open_pane(progress, aggregate)) waiting_.push(progress);
    }
    if (horizon) aggregate.advance(*horizon, answers);
  }

 private:
  struct Progress {
    Segment segment;
    std::uint64_t played;
    Time time;  // of the next reading
    std::uint64_t order;

    bool operator<(const Progress& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  static Time time_of(const Segment& segment, std::uint64_t index) {
    if (index == segment.dropped) return segment.corner.time;
    const Age span = elapsed(segment.first_dropped, std::max(segment.first_dropped, segment.corner.time));
    return after(segment.first_dropped, static_cast<Age>(Uint128{span} * index / segment.dropped));
  }

  // Returns whether some of the segment is left for later panes.
  static bool play_open_pane(Progress& progress, Aggregate& aggregate) {
    const Segment& segment = progress.segment;
    const bool ends_here = aggregate.cursor().holds(segment.corner.time);
    for (; progress.played < segment.dropped; ++progress.played) {
      if (!ends_here) {
        progress.time = time_of(segment, progress.played);
        if (!aggregate.cursor().holds(progress.time)) return true;
      }
      aggregate.add_rebuilt(segment.corner.group,
                            segment.from + segment.slope * static_cast<double>(progress.played + 1));
    }
    progress.time = segment.corner.time;
    if (!ends_here) return true;
    Reading corner = segment.corner;
    corner.quality = segment.quality ? &*segment.quality : nullptr;
    aggregate.add(corner);
    return false;
  }

  std::priority_queue<Progress> waiting_;
  std::uint64_t added_ = 0;
};

}  // namespace spillway
