// MaxDQcompensate (Klein, Hackenbroich and Lehner, Algorithms 1 and 2): a tuple stays if that improves its
// answer's correctness by more than it adds to the estimated sampling error, as far as the rate allows.
// Dropping outliers shrinks that estimate, so the answers look better and are biased.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include <spillway/algorithms/aggregate/max_dq.hpp>
#include <spillway/core/aggregate/estimator.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// One group's sample in one pane, and Algorithm 1.
class CompensatingSample {
 public:
  [[nodiscard]] bool suggests_keeping(double value, const Quality& quality) const {
    if (values_.count() < 2) return true;
    const auto size = static_cast<double>(values_.count());
    const double better_by = correctness_ - correctness_with(quality);
    return better_by > sampling_error(values_.variance_with(value), size + 1, seen_ + 1) -
                           sampling_error(variance_, size, seen_ + 1);
  }

  void drop() { ++seen_; }

  void keep(double value, const Quality& quality) {
    ++seen_;
    correctness_ = correctness_with(quality);
    accuracy_ += quality.accuracy;
    squared_confidence_ += quality.confidence * quality.confidence;
    values_.add(value);
    variance_ = values_.variance();
  }

 private:
  [[nodiscard]] double correctness_with(const Quality& quality) const {
    const double each = 1 / static_cast<double>(values_.count() + 1);
    return (accuracy_ + quality.accuracy) * each +
           std::sqrt((squared_confidence_ + quality.confidence * quality.confidence) * each);
  }

  Moments values_;
  double seen_ = 0;
  double accuracy_ = 0;
  double squared_confidence_ = 0;
  double correctness_ = 0;
  double variance_ = 0;
};

class MaxDqCompensate {
 public:
  static constexpr SamplerInfo kInfo{
      .name = "max-dq-compensate",
      .summary = "keeps the tuples that improve the paper's correctness measure",
      .needs_quality = true};

  explicit MaxDqCompensate(const SamplerSetup& setup) : rate_(setup.rate), fallback_(setup) {}

  // How far below the rate Algorithm 2 lets the kept share fall before it asks MaxDQ.
  static double control_band() {
    constexpr double kBeta = 0.05;
    return kNormal95 * 2 * std::sqrt(kBeta / (12 * (2 - kBeta)));
  }

  Verdict offer(const Reading& reading, Pane pane) {
    Group& group = grown_to(groups_, reading.group);
    if (group.pane != pane) group = {pane, {}};
    const Quality& quality = quality_or_plain(reading);
    const bool is_good = static_cast<bool>(fallback_.offer(reading, pane));
    count_arrival();

    bool keeps = rate_ >= 1;
    if (!keeps && kept_ + 1 <= allowed_) {
      keeps = (is_good && kept_ < allowed_ - band_ * seen_) ||
              group.sample.suggests_keeping(reading.value, quality);
    }
    if (!keeps) {
      group.sample.drop();
      return {};
    }
    group.sample.keep(reading.value, quality);
    ++kept_;
    // The rule has no probabilities, so the share that it has come to keep stands for one.
    return {rate_ >= 1 ? 1 : allowed_ / (kept_ * rate_)};
  }

  void forget(std::uint32_t group) { grown_to(groups_, group) = {}; }
  void set_rate(double rate) {
    // What was saved at one rate must not pay for exceeding another.
    const double savings = allowed_ - kept_;
    if (rate != rate_ && savings > kMaxCarriedOver) fade(kMaxCarriedOver / savings);
    rate_ = rate;
    fallback_.set_rate(rate);
  }

  void serialize(StateArchive& archive) { archive(rate_, fallback_, groups_, seen_, allowed_, kept_); }

 private:
  // Savings from long ago must not pay for a burst now.
  static constexpr double kLongestMemory = 1 << 17;
  static constexpr double kMaxCarriedOver = 256;

  struct Group {
    std::optional<Pane> pane;
    CompensatingSample sample;
  };

  void count_arrival() {
    allowed_ += rate_;
    if (++seen_ >= kLongestMemory) fade(0.5);
  }

  void fade(double factor) {
    seen_ *= factor;
    allowed_ *= factor;
    kept_ *= factor;
  }

  double rate_;
  double band_ = control_band();
  MaxDq fallback_;
  std::vector<Group> groups_;
  double seen_ = 0;
  double allowed_ = 0;
  double kept_ = 0;
};

}  // namespace spillway
