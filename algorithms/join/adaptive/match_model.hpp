// How fast the tuples of one side make results, as a sum of causes:
//
//   own(age, whether it has had a result) + by_key(age) × Σ weight × signal
//
// The first is a reply to the tuple itself, whatever its key; the second, partners that come for its key. It
// is fitted by expectation-maximisation: each result is shared among the causes by their rates, and a cause's
// rate is its share of the results over its exposure. No weight can be negative, and at first the signals
// have them all, so until it knows better it ranks as PROB does.
#pragma once

#include <array>

#include <spillway/algorithms/join/adaptive/life_table.hpp>
#include <spillway/algorithms/join/adaptive/signals.hpp>

namespace spillway::adaptive {

class MatchModel {
 public:
  [[nodiscard]] const Signals& weights() const { return weights_; }
  [[nodiscard]] float key_rate(const Signals& signals) const { return (weights_ * signals).sum(); }

  // A sum of each cause's best, which is close unless they peak at different ages.
  [[nodiscard]] float best_rate(const BinnedAge& age, bool has_matched, float key_rate) const {
    return own(has_matched).best_rate(age) + by_key_.best_rate(age) * key_rate;
  }
  // The rate summed over the ages before this one.
  [[nodiscard]] float gain_before(const BinnedAge& age, bool has_matched, float key_rate) const {
    return own(has_matched).before(age) + by_key_.before(age) * key_rate;
  }

  void add_exposure(const BinnedAge& from, const BinnedAge& until, float per_lifetime, bool has_matched,
                    const Signals& signals) {
    own_[has_matched ? 1 : 0].add_exposure(from, until, per_lifetime);
    by_key_.add_exposure(from, until, per_lifetime * key_rate(signals));
    exposure_ =
        exposure_ + signals * (per_lifetime * std::max(by_key_.before(until) - by_key_.before(from), 0.0F));
  }

  void add_result(std::size_t bin, bool has_matched, const Signals& signals) {
    const Signals by_signal = weights_ * signals * by_key_.rates()[bin];
    const float own_rate = own(has_matched).rates()[bin];
    const float per_rate = 1 / (own_rate + by_signal.sum());
    own_[has_matched ? 1 : 0].add_results(bin, own_rate * per_rate);
    by_key_.add_results(bin, by_signal.sum() * per_rate);
    results_ = results_ + by_signal * per_rate;
  }

  // Afterwards, what it has seen counts for `fading` as much.
  void fit(Stay stay, float fading) {
    ByBin flat{};
    flat.fill(1);
    weights_ = (results_ + kPriorWeights * kPriorExposure) / (exposure_ + kPriorExposure);
    own_[0].fit(flat, kPriorOwnRate, 1);
    own_[1].fit(own_[0].rates(), 1, 2 * kPriorExposure);
    by_key_.fit(flat, 1, 1);
    by_key_.scale_to_mean_of_one();
    // A tuple that has had its reply is ranked anew, and will usually make way.
    own_[0].plan_stays(stay);
    stay.ending_exposure = 0;
    own_[1].plan_stays(stay);
    by_key_.plan_stays(stay);

    constexpr float kTiny = 1e-18F;
    for (LifeTable* table : {own_.data(), &own_[1], &by_key_}) table->fade(fading);
    results_ = results_ * fading + kTiny;
    exposure_ = exposure_ * fading + kTiny;
  }

 private:
  static constexpr Signals kPriorWeights{{0.01F, 0.1F, 0.1F, 0.4F}, {1e-4F, 1e-4F, 1e-4F, 1e-4F}};
  static constexpr float kPriorOwnRate = 0.01F;
  static constexpr float kPriorExposure = 4;

  [[nodiscard]] const LifeTable& own(bool has_matched) const { return own_[has_matched ? 1 : 0]; }

  Signals weights_;
  Signals results_;
  Signals exposure_;
  std::array<LifeTable, 2> own_;
  LifeTable by_key_;
};

}  // namespace spillway::adaptive
