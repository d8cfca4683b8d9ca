#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include <spillway/core/aggregate/estimator.hpp>
#include <spillway/core/aggregate/sliding_summary.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// The aggregate operator. It takes weighted tuples in time order, and answers each window when time has
// passed it. A tuple whose time goes back counts in the pane that is open.
class Aggregate {
 public:
  Aggregate(Function function, Windows windows, Design design = Design::Independent)
      : function_(function), design_(design), windows_(std::move(windows)) {}

  // Comes before a tuple of this time is added, and appends the answers of the windows that have ended.
  void advance(Time time, std::vector<Answer>& answers) {
    if (!cursor_.holds(time)) [[unlikely]] {
      change_pane(time, answers);
    }
  }

  // The weight is 1 / the probability with which the tuple was kept.
  void add(const Reading& reading, double weight = 1, std::uint8_t line = 0) {
    Summary& summary = summary_of(reading.group);
    const double value = counted(reading.value);
    summary.add_kept(value, weight);
    if (follows_spread()) spreads_[places_[reading.group] - 1].add(line, value - summary.origin, weight);
    if (reading.quality != nullptr) summary.quality.add(*reading.quality);
  }

  // A value that stands in for a dropped tuple's.
  void add_rebuilt(std::uint32_t group, double value) { summary_of(group).add_value(counted(value), 1); }

  // The group is to have no answer in any window that holds this pane.
  void make_void(std::uint32_t group) { summary_of(group).is_void = true; }

  // One step in time may end many sliding windows. This is called after each, to take the answers so far.
  void set_drain(std::function<void()> drain) { drain_ = std::move(drain); }

  // The stream has ended.
  void finish(std::vector<Answer>& answers) {
    close_panes_before(Int128{cursor_.pane()} + windows_.panes_per_window(), answers);
    sliding_.clear();
    sliding_panes_ = 0;
    cursor_ = {};
  }

  [[nodiscard]] const Windows& windows() const { return windows_; }
  [[nodiscard]] const PaneCursor& cursor() const { return cursor_; }
  // The groups for which it holds a summary.
  [[nodiscard]] std::size_t open_groups() const { return open_.size() + sliding_.size(); }

  // Of the open windows, with room for their lists to grow and for the answers that they will give.
  [[nodiscard]] std::size_t bytes() const {
    return 2 * (open_.size() * sizeof(Open) + spreads_.size() * sizeof(Spread) +
                open_groups() * sizeof(Answer)) +
           4 * (sliding_.size() + sliding_panes_) * sizeof(Summary);
  }

  void serialize(StateArchive& archive) {
    archive(cursor_, open_, spreads_, places_, sliding_, sliding_panes_);
  }

 private:
  struct Open {
    std::uint32_t group;
    Summary summary;
  };

  [[nodiscard]] double counted(double value) const { return function_ == Function::Count ? 1 : value; }

  // Each pane has its own random starts, so a window of several goes by the formula for independent draws.
  [[nodiscard]] bool follows_spread() const { return design_ == Design::Spread && !windows_.slides(); }

  Summary& summary_of(std::uint32_t group) {
    std::uint32_t& place = grown_to(places_, group);
    if (place == 0) [[unlikely]] {
      place = open(group);
    }
    return open_[place - 1].summary;
  }

  [[gnu::noinline]] std::uint32_t open(std::uint32_t group) {
    open_.push_back({group, {}});
    if (follows_spread()) spreads_.emplace_back();
    return static_cast<std::uint32_t>(open_.size());
  }

  [[gnu::noinline]] void change_pane(Time time, std::vector<Answer>& answers) {
    PaneCursor next = cursor_;
    next.move_to(time, windows_);
    if (next.pane() != cursor_.pane()) close_panes_before(next.pane(), answers);
    cursor_ = next;
  }

  void close_panes_before(Int128 end, std::vector<Answer>& answers) {
    const Pane pane = cursor_.pane();
    const Time start = open_.empty() || windows_.slides() ? 0 : windows_.start_of(pane);
    for (const auto& [group, summary] : open_) {
      const Spread* spread = follows_spread() ? &spreads_[places_[group] - 1] : nullptr;
      places_[group] = 0;
      windows_.slides() ? sliding_[group].push(pane, summary)
                        : answer(start, group, summary, spread, answers);
    }
    sliding_panes_ += windows_.slides() ? open_.size() : 0;
    open_.clear();
    spreads_.clear();
    if (sliding_.empty()) return;
    for (Int128 window = windows_.first_window_of(pane);
         !sliding_.empty() && windows_.last_pane(window) < end; ++window) {
      close_sliding(window, answers);
      if (drain_) drain_();
    }
  }

  void close_sliding(Int128 window, std::vector<Answer>& answers) {
    const Time start = windows_.start_of(window);
    for (auto entry = sliding_.begin(); entry != sliding_.end();) {
      auto& [group, panes] = *entry;
      answer(start, group, panes.whole(), nullptr, answers);
      sliding_panes_ -= panes.drop_before(windows_.first_pane(window + 1));
      entry = panes.is_empty() ? sliding_.erase(entry) : std::next(entry);
    }
  }

  void answer(Time start, std::uint32_t group, const Summary& summary, const Spread* spread,
              std::vector<Answer>& answers) const {
    if (!summary.is_void) answers.push_back(answer_of(start, group, summary, function_, design_, spread));
  }

  Function function_;
  Design design_;
  Windows windows_;
  std::function<void()> drain_;
  PaneCursor cursor_;
  std::vector<Open> open_;
  std::vector<Spread> spreads_;        // beside open_, if it follows them
  std::vector<std::uint32_t> places_;  // by group: its place in open_, counted from 1
  std::map<std::uint32_t, SlidingSummary> sliding_;
  std::size_t sliding_panes_ = 0;  // in all of those
};

}  // namespace spillway
