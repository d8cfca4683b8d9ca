// MaxDQ as Klein, Hackenbroich and Lehner print it (Eq. 5 to 7), with only the sign of Eq. 7 corrected: a
// tuple stays with a probability that falls as its theta passes the normal quantile of the rate. The curve is
// much wider than theta's spread, so it keeps near half of the tuples whatever is asked.
#pragma once

#include <algorithm>
#include <cmath>

#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/distributions.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class MaxDqPaper {
 public:
  static constexpr SamplerInfo kInfo{
      .name = "max-dq-paper",
      .summary = "favours good quality as the paper prints it, and misses the rate",
      .needs_quality = true};

  explicit MaxDqPaper(const SamplerSetup& setup) : moments_(setup.scale), random_(setup.seed) {
    set_rate(setup.rate);
  }

  // 0.5 + 0.5 tanh(bound - theta), in a form that keeps small values.
  static double probability(double theta, double bound) {
    constexpr double kFarthest = 16;  // keeps weights finite
    return 1 / (1 + std::exp(2 * std::min(theta - bound, kFarthest)));
  }

  Verdict offer(const Reading& reading, Pane /*pane*/) {
    const Quality& quality = quality_or_plain(reading);
    moments_.add(quality);
    if (thetas_.count() < kRefresh || thetas_.count() % kRefresh == 0) theta_ = moments_.theta();
    const double theta = theta_(quality) / static_cast<double>(theta_.used);
    thetas_.add(theta);
    if (keeps_all_) return {1};
    return by_chance(probability(theta, thetas_.mean() + thetas_.deviation() * quantile_), random_.unit());
  }

  void set_rate(double rate) {
    keeps_all_ = rate >= 1;
    quantile_ = normal_quantile(rate);
  }

  void serialize(StateArchive& archive) {
    archive(moments_, theta_, thetas_, quantile_, keeps_all_, random_);
  }

 private:
  static constexpr std::uint64_t kRefresh = 64;

  QualityMoments moments_;
  Theta theta_;
  Moments thetas_;
  double quantile_ = 0;
  bool keeps_all_ = false;
  Random random_;
};

}  // namespace spillway
