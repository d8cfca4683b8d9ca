#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/core/aggregate/summary.hpp>

namespace spillway {

// What one pane's kept tuples show of their error, where they are evenly spaced along a few lines that each
// have their own random start.
class Spread {
 public:
  Spread() = default;
  explicit Spread(std::size_t statistics) : statistics_(statistics) {}

  // Distances are from the summary's origin. A tuple that was sure to stay adds no error.
  void add(std::uint8_t line_number, double distance, double weight, double prior_weight = 1) {
    if (prior_weight > 1) earlier_.add_weighted(distance, weight * prior_weight * (prior_weight - 1));
    if (weight <= 1) return;
    // Where most tuples stay, it is the dropped ones that are spaced out, and their error does not fade as
    // that of independent draws does.
    const double both = weight * prior_weight;
    const Part part{both * distance, both, std::max(1 - 1 / weight, 0.5)};
    tried_ += line_number < kLines ? 0 : 1;
    balanced_ += line_number == kBalancedLine ? 1 : 0;
    Line& line = lines_[line_number < kLines ? line_number : 0];
    if (line.chosen++ == 0) line.first = line.last = part;
    const double scale = std::sqrt((part.doubt + line.last.doubt) / 2);
    line.changes.add(scale * (part.a - line.last.a), scale * (part.b - line.last.b));
    line.last = part;
    ++chosen_;
  }

  // A kept row had no value here. The others are then spread no better than by chance.
  void add_gap() { has_gaps_ = true; }

  // Whether the spacing says anything of this statistic. Spacing in turn may have been chosen for another's
  // sake.
  [[nodiscard]] bool is_usable() const {
    return chosen_ > 0 && !has_gaps_ && (statistics_ == 1 || is_balanced());
  }
  [[nodiscard]] std::uint64_t chosen() const { return chosen_; }

  // That the same sample serves.
  [[nodiscard]] std::size_t statistics() const { return statistics_; }
  // Whether most of its tuples are on kBalancedLine, and whether all are on that or kEvenLine.
  [[nodiscard]] bool is_balanced() const { return 4 * balanced_ > 3 * chosen_; }
  [[nodiscard]] bool is_tried() const { return tried_ == chosen_; }
  // What earlier sampling adds to the variance below. Its draws are taken to be independent.
  [[nodiscard]] double earlier_variance(double centre) const { return earlier_.about(centre); }

  // Whether it is a single line on which all weights are alike.
  [[nodiscard]] bool is_even() const {
    return std::ranges::any_of(
        lines_, [&](const Line& line) { return line.chosen == chosen_ && line.changes.bb == 0; });
  }

  // The variance of the weighted sum of (distance - centre). Successive differences show the noise. A line's
  // two ends show its trend, which a late start shifts as a whole, and what one tuple more or less would do.
  [[nodiscard]] double variance(double centre) const {
    double variance = 0;
    for (const Line& line : lines_) {
      const auto chosen = static_cast<double>(line.chosen);
      const double first = line.first.a - centre * line.first.b;
      const double last = line.last.a - centre * line.last.b;
      if (line.chosen > 1) variance += line.changes.about(centre) * chosen / (2 * (chosen - 1));
      const double ends = (last - first) * (last - first) / 6 + std::max(first * last, 0.0) / 2;
      variance += ends * (line.first.doubt + line.last.doubt) / 2;
    }
    return variance;
  }

 private:
  // One tuple's part in the error of the estimate is a - centre × b.
  struct Part {
    double a = 0;
    double b = 0;
    double doubt = 0;  // the share of its square that is variance
  };

  struct Line {
    std::uint64_t chosen = 0;
    Squares changes;
    Part first;
    Part last;
  };

  std::array<Line, kLines> lines_{};
  Squares earlier_;
  bool has_gaps_ = false;
  std::size_t statistics_ = 1;
  std::uint64_t chosen_ = 0;
  std::uint64_t balanced_ = 0;
  std::uint64_t tried_ = 0;  // on either named line
};

}  // namespace spillway
