#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include <spillway/core/aggregate/estimator.hpp>
#include <spillway/core/aggregate/percentile_windows.hpp>
#include <spillway/core/aggregate/sliding_summary.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// The aggregate operator. It takes weighted tuples in time order, and answers each window when time has
// passed it. A tuple whose time goes back counts in the pane that is open.
class Aggregate {
 public:
  Aggregate(Function function, Windows windows, Design design = Design::Independent)
      : Aggregate(std::vector{Statistic{function}}, std::move(windows), design) {}

  // Each group gets an answer for each of these.
  [[gnu::cold]] Aggregate(std::vector<Statistic> statistics, Windows windows,
                          Design design = Design::Independent)
      : statistics_(std::move(statistics)),
        is_plain_(statistics_.size() == 1 && !statistics_.at(0).percentile),
        counts_rows_(statistics_.at(0).function == Function::Count),
        design_(design),
        windows_(std::move(windows)) {}

  // Comes before a tuple of this time is added, and appends the answers of the windows that have ended.
  void advance(Time time, std::vector<Answer>& answers) {
    if (!cursor_.holds(time)) [[unlikely]] {
      change_pane(time, answers);
    }
  }

  // The weight is 1 / the probability with which the tuple was kept, and multiplies any that it had before.
  void add(const Reading& reading, double weight = 1, std::uint8_t line = 0) {
    if (!is_plain_ || reading.cells != nullptr) return add_each(reading, weight, line);
    add_kept(place_of(reading.group), counts_rows_ ? 1 : reading.value, {weight, 1, line, reading.quality});
  }

  // For a series, by column: a kept value, one that stands in for a dropped tuple's, and a stretch of its
  // line.
  void add_corner(std::uint32_t group, std::uint32_t column, double value, const Quality* quality) {
    if (is_plain_) return add_kept(place_of(group), counts_rows_ ? 1 : value, {1, 1, 0, quality});
    for_column(group, column, value, [&](const Statistic& statistic, std::size_t place, double counted) {
      add_kept(place, counted, {1, 1, 0, quality});
      if (statistic.percentile) percentiles_.add(place, {value});
    });
  }
  void add_rebuilt(std::uint32_t group, double value, std::uint32_t column = 0) {
    if (is_plain_) return open_[place_of(group)].summary.add_value(counts_rows_ ? 1 : value, 1);
    for_column(group, column, value, [&](const Statistic& statistic, std::size_t place, double counted) {
      open_[place].summary.add_value(counted, 1);
      if (statistic.percentile) percentiles_.add(place, {value});
    });
  }
  void add_stretch(std::uint32_t group, std::uint32_t column, double mean, double span) {
    for (std::size_t at = 0; at < statistics_.size(); ++at) {
      if (statistics_[at] != Statistic{Function::Avg, column}) continue;
      Summary& summary = open_[place_of(cell_of(group, at))].summary;
      summary.span += span;
      summary.area += span * mean;
    }
  }

  // Counts tuples, kept or not, for Answer::seen. Their windows then get an answer even if none was kept.
  [[gnu::noinline]] void count_seen(const Reading& reading) {
    for (std::size_t at = 0; at < statistics_.size(); ++at) {
      if (!std::isnan(reading.value_in(statistics_[at].column)))
        ++open_[place_of(cell_of(reading.group, at))].summary.seen;
    }
  }
  void count_seen(std::uint32_t group, std::uint32_t column, std::uint64_t tuples) {
    for_column(group, column, 0, [&](const Statistic& /*statistic*/, std::size_t place, double /*counted*/) {
      open_[place].summary.seen += tuples;
    });
  }

  // The group is to have no answer in any window that holds this pane.
  void make_void(std::uint32_t group) {
    for (std::size_t at = 0; at < (is_plain_ ? 1 : statistics_.size()); ++at)
      open_[place_of(cell_of(group, at))].summary.is_void = true;
  }

  // One step in time may end many sliding windows. This is called after each, to take the answers so far.
  void set_drain(std::function<void()> drain) { drain_ = std::move(drain); }

  // The stream has ended.
  [[gnu::noinline]] void finish(std::vector<Answer>& answers) {
    close_panes_before(Int128{cursor_.pane()} + windows_.panes_per_window(), answers);
    sliding_.clear();
    percentiles_ = {};
    sliding_panes_ = 0;
    cursor_ = {};
  }

  [[nodiscard]] const Windows& windows() const { return windows_; }
  [[nodiscard]] const PaneCursor& cursor() const { return cursor_; }
  // The summaries that it holds: one for each statistic of a group.
  [[nodiscard]] std::size_t open_groups() const { return open_.size() + sliding_.size(); }

  // Of the open windows, with room for their lists to grow and for the answers that they will give.
  [[nodiscard]] std::size_t bytes() const {
    return 2 * (open_.size() * sizeof(Open) + spreads_.size() * sizeof(Spread) +
                open_groups() * sizeof(Answer)) +
           4 * (sliding_.size() + sliding_panes_) * sizeof(Summary) + percentiles_.bytes();
  }

  void serialize(StateArchive& archive) {
    archive(cursor_, open_, spreads_, places_, sliding_, sliding_panes_, percentiles_);
  }

 private:
  // A cell is one statistic of one group.
  struct Open {
    std::size_t cell;
    Summary summary;
  };

  struct HowKept {
    double weight;
    double prior_weight;
    std::uint8_t line;
    const Quality* quality;
  };

  [[nodiscard]] std::size_t cell_of(std::uint32_t group, std::size_t statistic) const {
    return is_plain_ ? group : group * statistics_.size() + statistic;
  }
  [[nodiscard]] const Statistic& statistic_of(std::size_t cell) const {
    return statistics_[cell % statistics_.size()];
  }

  // Each pane has its own random starts, so a window of several goes by the formula for independent draws.
  [[nodiscard]] bool follows_spread() const { return design_ == Design::Spread && !windows_.slides(); }

  std::size_t place_of(std::size_t cell) {
    std::uint32_t& place = grown_to(places_, cell);
    if (place == 0) [[unlikely]] {
      place = open(cell);
    }
    return place - 1;
  }

  void add_kept(std::size_t place, double value, const HowKept& how) {
    Summary& summary = open_[place].summary;
    summary.add_kept(value, how.weight * how.prior_weight);
    if (follows_spread()) spreads_[place].add(how.line, value - summary.origin, how.weight, how.prior_weight);
    if (how.quality != nullptr) summary.quality.add(*how.quality);
  }

  [[gnu::noinline]] void add_each(const Reading& reading, double weight, std::uint8_t line) {
    const double prior = reading.prior_weight();
    for (std::size_t at = 0; at < statistics_.size(); ++at) {
      const Statistic& statistic = statistics_[at];
      const double value = reading.value_in(statistic.column);
      const std::size_t place = place_of(cell_of(reading.group, at));
      if (std::isnan(value) && follows_spread()) spreads_[place].add_gap();
      if (std::isnan(value)) continue;
      add_kept(place, statistic.function == Function::Count ? 1 : value,
               {weight, prior, line, reading.quality});
      if (statistic.percentile)
        percentiles_.add(place, {value, weight * prior, static_cast<float>(prior), line});
    }
  }

  template <class Visit>
  [[gnu::noinline]] void for_column(std::uint32_t group, std::uint32_t column, double value, Visit visit) {
    for (std::size_t at = 0; at < statistics_.size(); ++at) {
      const Statistic& statistic = statistics_[at];
      if (statistic.column == column)
        visit(statistic, place_of(cell_of(group, at)), statistic.function == Function::Count ? 1 : value);
    }
  }

  [[gnu::noinline]] std::uint32_t open(std::size_t cell) {
    open_.push_back({cell, {}});
    if (follows_spread()) spreads_.emplace_back(statistics_.size());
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
    for (std::size_t place = 0; place < open_.size(); ++place) {
      const auto& [cell, summary] = open_[place];
      const std::optional<double>& share = statistic_of(cell).percentile;
      places_[cell] = 0;
      if (windows_.slides()) {
        sliding_[cell].push(pane, summary);
        if (share) percentiles_.move_to_sliding(place, cell, pane);
      } else if (answer(start, cell, summary, follows_spread() ? &spreads_[place] : nullptr, answers) &&
                 share) {
        percentiles_.answer_open(place, *share, design_, follows_spread() && spreads_[place].is_usable(),
                                 answers.back());
      }
    }
    percentiles_.end_pane();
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
      auto& [cell, panes] = *entry;
      const std::optional<double>& share = statistic_of(cell).percentile;
      if (answer(start, cell, panes.whole(), nullptr, answers) && share)
        percentiles_.answer_sliding(cell, *share, design_, answers.back());
      if (share) percentiles_.drop_before(cell, windows_.first_pane(window + 1));
      sliding_panes_ -= panes.drop_before(windows_.first_pane(window + 1));
      entry = panes.is_empty() ? sliding_.erase(entry) : std::next(entry);
    }
  }

  // Returns whether it gave one that has a value.
  [[gnu::noinline]] bool answer(Time start, std::size_t cell, const Summary& summary, const Spread* spread,
                                std::vector<Answer>& answers) const {
    const bool has_value = !summary.is_void && (summary.count.value() > 0 || summary.span > 0);
    if (!has_value && summary.seen == 0) return false;
    const auto group = static_cast<std::uint32_t>(cell / statistics_.size());
    answers.push_back(has_value
                          ? answer_of(start, group, summary, statistic_of(cell).function, design_, spread)
                          : Answer{start, group, 0, 0, std::numeric_limits<double>::quiet_NaN()});
    answers.back().statistic = static_cast<std::uint32_t>(cell % statistics_.size());
    answers.back().seen = summary.seen;
    return has_value;
  }

  std::vector<Statistic> statistics_;
  bool is_plain_;
  bool counts_rows_;  // where it is plain
  Design design_;
  Windows windows_;
  std::function<void()> drain_;
  PaneCursor cursor_;
  std::vector<Open> open_;
  std::vector<Spread> spreads_;        // beside open_, if it follows them
  std::vector<std::uint32_t> places_;  // by cell: its place in open_, counted from 1
  std::map<std::size_t, SlidingSummary> sliding_;
  std::size_t sliding_panes_ = 0;  // in all of those
  PercentileWindows percentiles_;
};

}  // namespace spillway
