#pragma once

#include <algorithm>
#include <cmath>

#include <spillway/core/support/random.hpp>

namespace spillway {

// One source's outages: a chain of two states, so that reports are lost in runs of geometric length.
class Outages {
 public:
  // Draws this source's own share of lost reports. Over many sources it averages `mean_share`, which may be
  // at most a half, with most sources better than that and a few far worse.
  Outages(double mean_share, double mean_length, Random& random)
      : share_(draw_share(mean_share, mean_length, random.unit())),
        end_chance_(1 / mean_length),
        start_chance_(end_chance_ * share_ / (1 - share_)) {}

  // Forgets the past, as after a long pause.
  void restart(Random& random) { is_out_ = random.unit() < share_; }

  bool loses_next(Random& random) {
    if (random.unit() < (is_out_ ? end_chance_ : start_chance_)) is_out_ = !is_out_;
    return is_out_;
  }

 private:
  static double draw_share(double mean_share, double mean_length, double unit) {
    if (mean_share <= 0) return 0;
    // At least one report parts two outages, which limits the share that short ones can reach.
    const double worst = std::min({4 * mean_share, 0.8, mean_length / (mean_length + 1)});
    // The mean of unit^k is 1 / (k + 1).
    return worst * std::pow(unit, worst / mean_share - 1);
  }

  double share_;
  double end_chance_;
  double start_chance_;
  bool is_out_ = false;
};

}  // namespace spillway
