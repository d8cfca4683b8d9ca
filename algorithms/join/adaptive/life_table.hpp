// A rate at each age, from the results and the exposure that were seen there.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

namespace spillway::adaptive {

// Ages are shares of a lifetime. Bins are narrow at first, since a window is often far longer than the usual
// wait.
inline constexpr std::size_t kBins = 32;
using ByBin = std::array<float, kBins>;
constexpr float start_of(std::size_t bin) { return static_cast<float>(bin * bin) / (kBins * kBins); }
constexpr float width_of(std::size_t bin) { return static_cast<float>(2 * bin + 1) / (kBins * kBins); }

struct BinnedAge {
  explicit BinnedAge(float age) : share(age) {
    const float position = std::min(std::sqrt(age) * kBins, kBins - 1e-3F);
    const int whole = static_cast<int>(position);
    bin = static_cast<unsigned>(whole);
    part = position - static_cast<float>(whole);
    into_bin = age - static_cast<float>(whole * whole) / (kBins * kBins);
  }

  float share;
  std::size_t bin;
  float part;  // of the bin
  float into_bin;
};

// What an age is ranked against. All are shares of the lifetime.
struct Stay {
  float ripe = 0;      // no result comes sooner
  float handicap = 0;  // is added to every stay's length
  // The exposure of a whole lifetime if a result ends the stay, and otherwise zero.
  float ending_exposure = 0;
};

class LifeTable {
 public:
  [[nodiscard]] const ByBin& rates() const { return rates_; }
  // The rate summed over the ages before this one.
  [[nodiscard]] float before(const BinnedAge& age) const {
    return before_[age.bin] + age.into_bin * rates_[age.bin];
  }
  // The most results per time that a tuple can expect from this age on, however long it then stays.
  [[nodiscard]] float best_rate(const BinnedAge& age) const {
    return best_[age.bin] + age.part * (best_[age.bin + 1] - best_[age.bin]);
  }

  // Adding a long stretch takes no loop: only its ends are noted, until the next fit.
  void add_exposure(const BinnedAge& from, const BinnedAge& until, float per_lifetime) {
    for (const auto& [age, weight] : {std::pair{&from, per_lifetime}, std::pair{&until, -per_lifetime}}) {
      edges_[age->bin].before += static_cast<double>(weight) * age->into_bin;
      edges_[age->bin].opened += weight;
    }
  }
  void add_results(std::size_t bin, float results) { results_[bin] += results; }

  // The rates are `shape` times a level, drawn towards `prior` by as much as this exposure would. Each half
  // of the ages, then each half of those, departs from that as far as its results are sure.
  void fit(const ByBin& shape, float prior, float prior_exposure) {
    spread_edges();
    std::array<float, 2 * kBins> results{};  // these three are binary trees from 1
    std::array<float, 2 * kBins> exposure{};
    std::array<float, 2 * kBins> level{};
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      results[kBins + bin] = results_[bin];
      exposure[kBins + bin] = exposure_[bin] * shape[bin] + kTiny;
    }
    for (std::size_t node = kBins; --node > 0;) {
      results[node] = results[2 * node] + results[2 * node + 1];
      exposure[node] = exposure[2 * node] + exposure[2 * node + 1];
    }
    level[1] = (results[1] + prior * prior_exposure) / (exposure[1] + prior_exposure);
    for (std::size_t node = 2; node < 2 * kBins; ++node) {
      const float part = exposure[node] / exposure[node / 2];
      const float expected = results[node / 2] * part;
      const float excess = results[node] - expected;
      const float surprise = excess * excess / (expected * (1 - part) + 0.25F);  // in variances
      const float belief = surprise * surprise / (surprise * surprise + 4);
      level[node] = level[node / 2] * (1 + belief * excess / (expected + kPriorResults));
    }
    for (std::size_t bin = 0; bin < kBins; ++bin)
      rates_[bin] = std::max(level[kBins + bin] * shape[bin], kTiny);
  }

  // For a table that gives only the shape of a rate.
  void scale_to_mean_of_one() {
    const float mean =
        (std::inner_product(rates_.begin(), rates_.end(), exposure_.begin(), 0.0F) + kTiny * rates_[0]) /
        (std::accumulate(exposure_.begin(), exposure_.end(), 0.0F) + kTiny);
    for (float& rate : rates_) rate /= mean;
  }

  void plan_stays(const Stay& stay) {
    // Of a tuple that reaches each bin: what it gains there, how long it stays, and its chance of going on.
    ByBin gains{};
    ByBin times{};
    ByBin going_on{};
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      const float gain = rates_[bin] * std::clamp(start_of(bin + 1) - stay.ripe, 0.0F, width_of(bin));
      const float ending = std::min(gain * stay.ending_exposure, kSurelyEnded);
      before_[bin + 1] = before_[bin] + rates_[bin] * width_of(bin);
      gains[bin] = gain / (1 + ending / 2);
      times[bin] = width_of(bin) / (1 + ending / 2);
      going_on[bin] = 1 / (1 + ending + ending * ending / 2);
    }
    // By the last bin of a stay, which is lengthened at its start.
    ByBin gain{};
    ByBin time{};
    for (std::size_t from = kBins; from-- > 0;) {
      ByBin rate{};
      for (std::size_t last = from; last < kBins; ++last) {
        gain[last] = gains[from] + going_on[from] * gain[last];
        time[last] = times[from] + going_on[from] * time[last];
        rate[last] = gain[last] / (time[last] + stay.handicap);
      }
      best_[from] = std::ranges::max(rate);
    }
  }

  void fade(float factor) {
    for (float& results : results_) results = results * factor + kTiny * kTiny;
    for (float& exposure : exposure_) exposure = exposure * factor + kTiny * kTiny;
  }

 private:
  static constexpr float kTiny = 1e-9F;
  static constexpr float kPriorResults = 4;
  static constexpr float kSurelyEnded = 64;

  struct Edge {
    double before = 0;
    double opened = 0;
  };

  void spread_edges() {
    double open = 0;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      const Edge edge = std::exchange(edges_[bin], {});
      open += edge.opened;
      exposure_[bin] += static_cast<float>(std::max(open * width_of(bin) - edge.before, 0.0));
    }
  }

  ByBin results_{};
  ByBin exposure_{};
  ByBin rates_{};
  std::array<float, kBins + 1> before_{};
  std::array<float, kBins + 1> best_{};
  std::array<Edge, kBins> edges_{};
};

}  // namespace spillway::adaptive
