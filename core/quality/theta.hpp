#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include <spillway/core/quality/quality.hpp>
#include <spillway/core/support/moments.hpp>

namespace spillway {

// How much each dimension of quality counts, and which way is better.
struct QualityScale {
  struct Dimension {
    double weight = 1;  // only the ratios matter
    bool more_is_better = false;
  };

  std::size_t used = kBuiltInDimensions;
  std::array<Dimension, kDimensions> dimensions{{{}, {}, {.more_is_better = true}}};
};

// Total quality as a linear function of the dimensions. Less is better.
struct Theta {
  std::size_t used = kBuiltInDimensions;
  std::array<double, kDimensions> centres{};
  std::array<double, kDimensions> slopes{};

  [[nodiscard]] double operator()(const Quality& quality) const {
    const auto term = [&](std::size_t at) { return slopes[at] * (quality[at] - centres[at]); };
    double theta = term(0) + term(1) + term(2);
    for (std::size_t at = kBuiltInDimensions; at < used; ++at) theta += term(at);
    return theta;
  }
};

// The running moments of each dimension, by which Eq. 5 of Klein et al. makes them comparable.
class QualityMoments {
 public:
  explicit QualityMoments(const QualityScale& scale) : scale_(scale) {}

  void add(const Quality& quality) {
    for (std::size_t at = 0; at < scale_.used; ++at) moments_[at].add(quality[at]);
  }

  // The weighted mean of the standardised dimensions, as of now. One that never varies adds nothing.
  [[nodiscard]] Theta theta() const {
    double total = 0;
    for (std::size_t at = 0; at < scale_.used; ++at) total += scale_.dimensions[at].weight;
    Theta theta{.used = scale_.used};
    for (std::size_t at = 0; at < scale_.used; ++at) {
      const auto [weight, more_is_better] = scale_.dimensions[at];
      const double deviation = moments_[at].deviation();
      theta.centres[at] = moments_[at].mean();
      if (weight > 0 && deviation > kRoundingNoise * std::abs(theta.centres[at]))
        theta.slopes[at] = (more_is_better ? -weight : weight) / (total * deviation);
    }
    return theta;
  }

 private:
  static constexpr double kRoundingNoise = 1e-12;

  QualityScale scale_;
  std::array<Moments, kDimensions> moments_{};
};

}  // namespace spillway
