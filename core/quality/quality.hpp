// How good a reading is, and how that carries over to results (Klein, Hackenbroich and Lehner, "How to screen
// a data stream"). A filter passes a tuple's quality on unchanged. docs/aggregates.md has the rest.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace spillway {

inline constexpr std::size_t kBuiltInDimensions = 3;
inline constexpr std::size_t kNamedDimensions = 5;
inline constexpr std::size_t kDimensions = kBuiltInDimensions + kNamedDimensions;

struct Quality {
  double accuracy = 0;      // the systematic error, in the value's unit
  double confidence = 0;    // the statistical error, in the value's unit
  double completeness = 1;  // the share of readings that were really measured
  std::array<double, kNamedDimensions> named{};

  // The dimensions in the order above.
  [[nodiscard]] constexpr double operator[](std::size_t dimension) const {
    if (dimension >= kBuiltInDimensions) return named[dimension - kBuiltInDimensions];
    if (dimension == 0) return accuracy;
    return dimension == 1 ? confidence : completeness;
  }

  // The paper's alpha. Less is better.
  [[nodiscard]] constexpr double correctness() const { return accuracy + confidence; }
};

// Sums up the quality of some tuples as the paper's Eq. 2 does: confidence by its root mean square, and every
// other dimension by its mean.
class QualitySum {
 public:
  void add(const Quality& quality) {
    add_sums({quality.accuracy, quality.confidence * quality.confidence, quality.completeness, quality.named},
             1);
  }
  void merge(const QualitySum& other) { add_sums(other.sums_, other.count_); }

  [[nodiscard]] Quality mean() const {
    if (count_ == 0) return {};
    Quality mean{sums_.accuracy / count_, std::sqrt(sums_.confidence / count_), sums_.completeness / count_};
    for (std::size_t at = 0; at < kNamedDimensions; ++at) mean.named[at] = sums_.named[at] / count_;
    return mean;
  }

 private:
  void add_sums(const Quality& sums, double count) {
    count_ += count;
    sums_.accuracy += sums.accuracy;
    sums_.confidence += sums.confidence;
    sums_.completeness += sums.completeness;
    for (std::size_t at = 0; at < kNamedDimensions; ++at) sums_.named[at] += sums.named[at];
  }

  double count_ = 0;
  Quality sums_{.completeness = 0};
};

// The quality of a join's result.
inline Quality quality_of_pair(const Quality& left, const Quality& right) {
  QualitySum sum;
  sum.add(left);
  sum.add(right);
  return sum.mean();
}

}  // namespace spillway
