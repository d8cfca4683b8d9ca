#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <spillway/algorithms/aggregate/balanced/candidates.hpp>
#include <spillway/algorithms/aggregate/balanced/features.hpp>

namespace spillway::balanced {

// The dealing that decides, and the two that run beside it in a trial.
enum Deal : std::uint8_t { kReal, kSteeredTrial, kEvenTrial, kDeals };

// What a pane's tuples have put on each candidate of each dealing, and what they come to in all.
struct Holdings {
  std::array<PerCandidate, kDeals> dealt{};
  double truth = 0;
};

// What one group knows of one feature. A tuple only adds to sums, and the rest follows from those now and
// then.
class FeatureState {
 public:
  static constexpr std::size_t kBands = 4;

  Holdings sums;       // weighted, of the distances; the true one is in the feature's own unit
  float distance = 0;  // the latest tuple's: feature - centre, in deviations

  FeatureState() = default;
  FeatureState(const Feature& feature, double value)
      : last_(feature.kind == Feature::Kind::Tail ? feature.share : value),
        centre_(last_),
        threshold_(value) {}

  // The feature of a value, which also moves a tail's threshold towards its quantile.
  double feature_of(const Feature& feature, double value, double seen) {
    if (std::isnan(value)) return feature.kind == Feature::Kind::Sum ? 0 : centre_;
    if (feature.kind != Feature::Kind::Tail) return value;
    const double beyond = feature.sign * (value - threshold_) > 0 ? 1 : 0;
    reach_ += (std::abs(value - threshold_) - reach_) / seen;
    threshold_ += feature.sign * reach_ * (beyond - feature.share) * std::max(0.02, 1 / seen) /
                  std::sqrt(feature.share);
    return beyond;
  }

  void add(double feature, double importance) {
    const double away = feature - centre_;
    const auto sizes = std::bit_cast<Pair>(std::bit_cast<PairBits>(Pair{away, feature - last_}) & INT64_MAX);
    recent_sizes_ += sizes;
    recent_moments_ += Pair{importance, away} * away;
    last_ = feature;
    distance = static_cast<float>((sizes[0] < farthest_ ? away : std::copysign(farthest_, away)) * scale_);
  }

  // Of the latest tuple: its band of values, and what its size adds to its probability as a share of the
  // usual one.
  [[nodiscard]] std::size_t band() const {
    // They meet at the centre, and 0.8 deviations to either side.
    return static_cast<std::size_t>(std::clamp(static_cast<int>(distance * 1.25F + 2), 0, 3));
  }
  [[nodiscard]] double extra_size() const { return per_size_ * std::abs(last_ - size_origin_) - tilt_; }

  // Takes in the `tuples` added since the last call, which bring the pane's weights to `weights`. `pace` is
  // each one's part in the statistics, and `pull` that of a unit of their weight in the centre.
  void update(double tuples, double pace, double pull, const Holdings& weights) {
    spread_ += pace * (recent_sizes_[0] - tuples * spread_);
    change_ += pace * (recent_sizes_[1] - tuples * change_);
    square_ += pace * (recent_moments_[1] - tuples * square_);
    const double shift = recent_moments_[0] * pull;
    const double deviation = varies() ? std::sqrt(square_) : 1;
    const double scale = 1 / deviation;
    const float factor = bounded(scale / scale_);
    const float moved = bounded(shift * scale);
    for (std::size_t deal = 0; deal < kDeals; ++deal)
      sums.dealt[deal] = sums.dealt[deal] * factor - weights.dealt[deal] * moved;
    sums.truth += recent_moments_[0] - weights.truth * shift;
    farthest_ = kMaxDistance * deviation;
    centre_ += shift;
    scale_ = scale;
    recent_sizes_ = recent_moments_ = Pair{};
  }

  // The share of the budget that should follow the tuples' sizes, where a pane keeps so many.
  [[nodiscard]] double wanted_tilt(const Feature& feature, double kept) const {
    constexpr double kMaxTilt = 0.8;  // so that no weight is over five times the usual
    constexpr double kNormalTails = 1.5;
    if (!varies()) return 0;
    if (feature.kind == Feature::Kind::Tail) return is_rough() ? feature.tilt : 0;
    if (feature.kind == Feature::Kind::Extreme) return kMaxTilt;
    // A mean of a few tuples is the worse for their being far ones, and one of light tails gains nothing.
    if (kept <= 3) return 0;
    return kMaxTilt * (kept - 3) / (kept + 4) *
           std::clamp(square_ / (spread_ * spread_) - kNormalTails, 0.0, 1.0);
  }

  void set_tilt(const Feature& feature, double tilt) {
    tilt_ = per_size_ = tilt;
    if (tilt == 0) return;
    size_origin_ = feature.kind == Feature::Kind::Sum || feature.kind == Feature::Kind::Tail ? 0 : centre_;
    per_size_ /= feature.kind == Feature::Kind::Tail ? feature.share
                                                     : std::max(std::abs(centre_ - size_origin_), spread_);
  }

  // Whether one tuple says little of the next, or nothing. Independent normal ones change by √2 spreads.
  [[nodiscard]] bool is_rough() const { return change_ > 0.6 * spread_; }
  [[nodiscard]] bool is_noise() const { return change_ > 1.05 * spread_; }

  // The candidates' mean squared error, in what one tuple drawn by chance would give. One that holds nothing
  // counts as far off.
  [[nodiscard]] double error_of(const Feature& feature, const Holdings& all_weights, Deal deal) const {
    const PerCandidate weights = all_weights.dealt[deal];
    const PerCandidate held = sums.dealt[deal];
    const double true_weight = all_weights.truth;
    constexpr PerCandidate kFarOff{1.5F, 1.5F, 1.5F, 1.5F};
    const float mean = bounded(sums.truth / true_weight * scale_);
    PerCandidate errors = weights > 0 ? held / (weights > 0 ? weights : kFarOff) - mean : kFarOff;
    if (feature.kind == Feature::Kind::Sum) {
      const float centre = bounded(centre_ * scale_);
      errors = (held + weights * centre) / static_cast<float>(true_weight) - (mean + centre);
      errors /= std::sqrt(1 + centre * centre);
    }
    errors *= errors;
    const double sum = errors[0] + errors[1] + errors[2] + errors[3];
    return (sum < kMaxDistance ? sum : kMaxDistance) / kCandidates;
  }

 private:
  using Pair [[gnu::vector_size(16)]] = double;
  using PairBits [[gnu::vector_size(16)]] = std::int64_t;

  static constexpr double kMaxDistance = 1e4;
  // A long run of one value fades the spread until dividing by it, or by its square, would overflow.
  static constexpr double kLeastSpread = 1e-140;

  static float bounded(double amount) {
    return static_cast<float>(std::clamp(amount, -kMaxDistance, kMaxDistance));
  }
  [[nodiscard]] bool varies() const { return spread_ > kLeastSpread; }

  Pair recent_sizes_{};    // sums of the distance from the centre, and from the tuple before
  Pair recent_moments_{};  // of the signed distance, and of its square
  double last_ = 0;
  double centre_ = 0;  // the guess at this pane's mean
  double scale_ = 1;
  double farthest_ = kMaxDistance;
  double spread_ = 0;  // the mean distance from the centre
  double square_ = 0;  // and its mean square
  double change_ = 0;  // the mean distance from the tuple before

  double tilt_ = 0;
  double per_size_ = 0;
  double size_origin_ = 0;

  double threshold_ = 0;  // of a tail
  double reach_ = 0;      // the values' mean distance from it
};

}  // namespace spillway::balanced
