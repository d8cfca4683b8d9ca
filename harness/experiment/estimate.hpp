#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace spillway {

inline std::uint64_t rounded(double value) { return static_cast<std::uint64_t>(std::llround(value)); }

// The mean and spread of a figure over seeds, by Welford's method.
class Estimate {
 public:
  void add(double value) {
    const double change = value - mean_;
    mean_ += change / static_cast<double>(++count_);
    squares_ += change * (value - mean_);
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double mean() const { return mean_; }
  // The sample standard deviation; 0 for a single value.
  [[nodiscard]] double spread() const {
    return count_ < 2 ? 0 : std::sqrt(squares_ / static_cast<double>(count_ - 1));
  }

 private:
  std::size_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace spillway
