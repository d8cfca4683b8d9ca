#pragma once

#include <vector>

#include <spillway/core/aggregate/summary.hpp>
#include <spillway/core/aggregate/windows.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// One group's panes within a sliding window. It is a queue made of two stacks, so a pane is merged a constant
// number of times however long the window is, and nothing is ever subtracted.
class SlidingSummary {
 public:
  void push(Pane pane, const Summary& summary) {
    newer_.push_back({pane, summary});
    all_newer_.merge(summary);
  }

  // Returns how many it dropped.
  std::size_t drop_before(Int128 pane) {
    std::size_t dropped = 0;
    while (!is_empty() && (older_.empty() ? newer_.front() : older_.back()).pane < pane) {
      if (older_.empty()) turn_over();
      older_.pop_back();
      ++dropped;
    }
    return dropped;
  }

  [[nodiscard]] bool is_empty() const { return older_.empty() && newer_.empty(); }

  [[nodiscard]] Summary whole() const {
    Summary whole = all_newer_;
    if (!older_.empty()) whole.merge(older_.back().summary);
    return whole;
  }

  void serialize(StateArchive& archive) { archive(older_, newer_, all_newer_); }

 private:
  struct Entry {
    Pane pane;
    Summary summary;
  };

  void turn_over() {
    Summary from_here;
    for (; !newer_.empty(); newer_.pop_back()) {
      from_here.merge(newer_.back().summary);
      older_.push_back({newer_.back().pane, from_here});
    }
    all_newer_ = {};
  }

  std::vector<Entry> older_;  // the oldest last, each merged with those before it
  std::vector<Entry> newer_;
  Summary all_newer_;
};

}  // namespace spillway
