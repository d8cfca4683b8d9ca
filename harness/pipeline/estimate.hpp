// A figure from repeated timings, with a 95% interval.
//
// A machine's speed drifts, so neighbouring repetitions are alike and the usual formulas claim too much.
// Repetitions are therefore put in consecutive blocks, and the interval runs from the lowest block's figure
// to the highest's. Six independent blocks hold their common median with a chance of 97%, whatever the
// distribution.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace spillway {

inline constexpr std::size_t kMaxBlocks = 8;

struct Estimate {
  struct Ends {
    double low;
    double high;
  };

  double value = 0;
  std::optional<Ends> ends{};  // none from one repetition

  // To at least so much on each side of the value, in logarithms.
  [[nodiscard]] Estimate widened(double margin) const;
  [[nodiscard]] bool is_within(double precision) const {
    return ends && ends->high - ends->low <= precision * value;
  }
};

// The medians of up to kMaxBlocks runs of the values.
std::vector<double> block_medians(std::span<const double> values);

// With under six blocks, it is widened to Student's interval for their logarithms.
Estimate estimate_from_blocks(double value, std::span<const double> blocks);

// Of positive values in the order in which they were measured. Requires one.
Estimate estimate_median(const std::vector<double>& values);

// The standard deviation of their logarithms.
double log_deviation(std::span<const double> values);

}  // namespace spillway
