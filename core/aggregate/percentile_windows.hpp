#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <spillway/core/aggregate/percentile.hpp>
#include <spillway/core/aggregate/windows.hpp>
#include <spillway/core/support/bytes.hpp>

namespace spillway {

// The kept values of open windows, which a percentile needs where any other function needs a summary. A cell
// is one statistic of one group.
class PercentileWindows {
 public:
  // `place` is the cell's among those of the open pane.
  void add(std::size_t place, const KeptValue& value) {
    grown_to(open_, place).push_back(value);
    ++held_;
  }

  // For a window of the open pane alone.
  void answer_open(std::size_t place, double share, Design design, bool is_spread, Answer& answer) {
    const std::vector<KeptValue> kept = take(place);
    std::vector<WeightedValue> values;
    values.reserve(kept.size());
    for (const KeptValue& tuple : kept) values.push_back({tuple.value, tuple.weight});
    RankedValues ranked(std::move(values));
    estimate_percentile(ranked, share, design, std::span(kept).first(is_spread ? kept.size() : 0), answer);
  }

  void move_to_sliding(std::size_t place, std::size_t cell, Pane pane) {
    for (const KeptValue& tuple : take(place)) {
      Sliding& window = sliding_[cell];
      window.arrivals.push_back({pane, {tuple.value, tuple.weight}});
      window.ranked.insert(window.arrivals.back().entry);
      ++held_;
    }
  }

  void answer_sliding(std::size_t cell, double share, Design design, Answer& answer) {
    estimate_percentile(sliding_[cell].ranked, share, design, {}, answer);
  }

  void drop_before(std::size_t cell, Int128 pane) {
    const auto found = sliding_.find(cell);
    if (found == sliding_.end()) return;
    auto& [ranked, arrivals, gone] = found->second;
    for (; gone < arrivals.size() && arrivals[gone].pane < pane; --held_)
      ranked.erase(arrivals[gone++].entry);
    if (2 * gone >= arrivals.size())
      arrivals.erase(arrivals.begin(),
                     arrivals.begin() + static_cast<std::ptrdiff_t>(std::exchange(gone, 0)));
    if (arrivals.empty()) sliding_.erase(found);
  }

  void end_pane() {
    while (!open_.empty()) {
      held_ -= open_.back().size();
      open_.pop_back();
    }
  }

  // With room for its lists to grow, and to be sorted.
  [[nodiscard]] std::size_t bytes() const {
    return 4 * (held_ * sizeof(KeptValue) + open_.size() * sizeof(std::vector<KeptValue>) +
                sliding_.size() * sizeof(Sliding));
  }

  void serialize(StateArchive& archive) { archive(open_, sliding_, held_); }

 private:
  struct Arrival {
    Pane pane;
    WeightedValue entry;
  };

  struct Sliding {
    RankedValues ranked;
    std::vector<Arrival> arrivals;
    std::size_t gone = 0;  // of the first arrivals

    void serialize(StateArchive& archive) { archive(ranked, arrivals, gone); }
  };

  std::vector<KeptValue> take(std::size_t place) {
    held_ -= grown_to(open_, place).size();
    return std::exchange(open_[place], {});
  }

  std::vector<std::vector<KeptValue>> open_;
  std::map<std::size_t, Sliding> sliding_;
  std::size_t held_ = 0;
};

}  // namespace spillway
