// The swinging door with a tolerance that is set by hand, as historians run it. The classic door closes a
// segment when no line fits between its doors, though the line that is stored may already lie outside them,
// and so miss by nearly twice the tolerance. This one drops a reading only if the line to the next one lies
// between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class BoundedDoor {
 public:
  BoundedDoor(double tolerance, Age max_gap, std::uint32_t columns)
      : tolerance_(tolerance), max_gap_(max_gap), columns_(columns) {}

  [[gnu::noinline]] Verdict offer(const Reading& reading) {
    Series& series = grown_to(series_, reading.source);
    const std::size_t first = std::size_t{reading.source} * columns_;
    grown_to(doors_, first + columns_ - 1);
    const std::span<Doors> doors = std::span(doors_).subspan(first, columns_);
    Verdict verdict;
    bool fits = series.has_started && may_end_at(reading, series, doors);
    if (!fits && series.is_last_dropped) {
      verdict.keeps_previous = true;
      hinge_at_last(series, doors);
      fits = may_end_at(reading, series, doors);
    }
    series.last = std::max(series.has_started ? series.last : reading.time, reading.time);
    series.has_started = series.is_last_dropped = true;
    const auto span = static_cast<double>(elapsed(series.hinge, series.last));
    for (std::uint32_t column = 0; column < columns_; ++column)
      doors[column].take_in(reading.value_in(column), span, tolerance_);
    if (fits) return verdict;
    hinge_at_last(series, doors);
    verdict.weight = 1;
    return verdict;
  }

  void forget(std::uint32_t source) { grown_to(series_, source) = {}; }

  void serialize(StateArchive& archive) { archive(series_, doors_); }

 private:
  struct Series {
    Time hinge = 0;
    Time last = 0;
    bool has_started = false;
    bool is_last_dropped = false;
  };

  // The slopes, from the hinge, of the lines that stay within the tolerance of every reading since.
  struct Doors {
    double hinge = 0;
    double last = 0;
    double least_slope = -HUGE_VAL;
    double most_slope = HUGE_VAL;

    [[nodiscard]] bool allow(double value, double span, double tolerance) const {
      if (std::isnan(value) || std::isnan(hinge)) return std::isnan(value) && std::isnan(hinge);
      if (span == 0) return std::abs(value - hinge) <= tolerance;
      const double slope = (value - hinge) / span;
      return least_slope <= slope && slope <= most_slope;
    }

    void take_in(double value, double span, double tolerance) {
      last = value;
      if (span == 0 || std::isnan(value)) return;
      least_slope = std::max(least_slope, (value - hinge - tolerance) / span);
      most_slope = std::min(most_slope, (value - hinge + tolerance) / span);
    }
  };

  [[nodiscard]] bool may_end_at(const Reading& reading, const Series& series,
                                std::span<const Doors> doors) const {
    const Age span = elapsed(series.hinge, std::max(series.last, reading.time));
    for (std::uint32_t column = 0; column < columns_; ++column) {
      if (!doors[column].allow(reading.value_in(column), static_cast<double>(span), tolerance_)) return false;
    }
    return span <= max_gap_;
  }

  static void hinge_at_last(Series& series, std::span<Doors> doors) {
    series.hinge = series.last;
    series.is_last_dropped = false;
    for (Doors& column : doors) column = {column.last, column.last};
  }

  double tolerance_;
  Age max_gap_;
  std::uint32_t columns_;
  std::vector<Series> series_;
  std::vector<Doors> doors_;  // by source, and then by column
};

}  // namespace spillway
