#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/core/support/state_archive.hpp>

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

  void add(const Segment& segment) { wait({segment, 0, time_of(segment, 0), added_++}); }

  // Gives on all that comes before `horizon`, or everything. No later segment may start before that.
  void release(std::optional<Time> horizon, Aggregate& aggregate, std::vector<Answer>& answers) {
    while (!waiting_.empty() && (!horizon || waiting_.front().time < *horizon)) {
      Progress progress = waiting_.front();
      std::pop_heap(waiting_.begin(), waiting_.end());
      waiting_.pop_back();
      aggregate.advance(progress.time, answers);
      if (play_open_pane(progress, aggregate)) wait(progress);
    }
    if (horizon) aggregate.advance(*horizon, answers);
  }

  // With room for its list to grow.
  [[nodiscard]] std::size_t bytes() const { return 2 * waiting_.size() * sizeof(Progress); }

  void serialize(StateArchive& archive) { archive(waiting_, added_); }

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

  void wait(const Progress& progress) {
    waiting_.push_back(progress);
    std::push_heap(waiting_.begin(), waiting_.end());
  }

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

  std::vector<Progress> waiting_;  // a heap
  std::uint64_t added_ = 0;
};

}  // namespace spillway
