#pragma once

#include <cmath>
#include <cstdint>

namespace spillway {

// A running mean and variance, by Welford's method, which a large offset does not disturb.
class Moments {
 public:
  void add(double value) {
    const double change = value - mean_;
    mean_ += change / static_cast<double>(++count_);
    squares_ += change * (value - mean_);
  }

  // The variance that there would be after adding this value.
  [[nodiscard]] double variance_with(double value) const {
    const auto count = static_cast<double>(count_);
    const double change = value - mean_;
    return count_ == 0 ? 0 : squares_ / count + change * change / (count + 1);
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double mean() const { return mean_; }
  // The sample variance; 0 for a single value.
  [[nodiscard]] double variance() const {
    return count_ < 2 ? 0 : squares_ / static_cast<double>(count_ - 1);
  }
  [[nodiscard]] double deviation() const { return std::sqrt(variance()); }

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace spillway
