// The results per window that a tuple makes at each age: a multiple of its key's rate, and a part that is its
// own whatever the key, as when a reply follows a request. Both are fitted by expectation-maximisation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

namespace spillway::adaptive {

// Ages are shares of a lifetime. Bins are narrow at first, since a window is often far longer than the usual
// wait.
inline constexpr std::size_t kBins = 32;
inline float position_of(float age) { return std::min(std::sqrt(age) * kBins, kBins - 1e-3F); }
inline std::size_t bin_of(float age) { return static_cast<std::size_t>(static_cast<int>(position_of(age))); }
constexpr float start_of(std::size_t bin) { return static_cast<float>(bin * bin) / (kBins * kBins); }

// Results over exposure, drawn towards a prior by as much as `weight` results would.
inline float shrunk(float results, float exposure, float prior, float weight) {
  const float likely = std::max(prior, results / (exposure + 1e-12F));
  if (likely <= 0) return 0;
  const float prior_exposure = weight / likely;
  return (results + prior * prior_exposure) / (exposure + prior_exposure);
}

class LifeTable {
 public:
  LifeTable() { fit(1, 0); }

  [[nodiscard]] float rate(std::size_t bin, float key_rate) const {
    return by_key_.rates[bin] * key_rate + own_.rates[bin];
  }

  // The best rate that a tuple can expect from now on, however long it then stays.
  [[nodiscard]] float best_rate(float age, float key_rate) const {
    const float position = position_of(age);
    const int bin = static_cast<int>(position);
    const auto at = [&](int edge) {
      const Best& best = best_[static_cast<std::size_t>(edge)];
      return best.by_key * key_rate + best.own;
    };
    return at(bin) + (position - static_cast<float>(bin)) * (at(bin + 1) - at(bin));
  }

  // A tuple was followed from one age to another.
  void add_exposure(float from, float until, float lifetime, float key_rate) {
    for (const auto& [age, weight] : {std::pair{from, lifetime}, std::pair{until, -lifetime}}) {
      const std::size_t bin = bin_of(age);
      const float rest_of_bin = start_of(bin + 1) - age;
      by_key_.add_from(bin, rest_of_bin, weight * key_rate);
      own_.add_from(bin, rest_of_bin, weight);
    }
  }

  void add_result(std::size_t bin, float key_rate) {
    const float own_part = (own_.rates[bin] + kTiny) / (rate(bin, key_rate) + kTiny);
    by_key_.results[bin] += 1 - own_part;
    own_.results[bin] += own_part;
  }

  // `lifetime` is in windows, and no result comes before the age `ripe`.
  void fit(float lifetime, float ripe) {
    by_key_.fit(1, ripe);
    own_.fit(0, ripe);
    for (std::size_t from = 0; from < kBins; ++from)
      best_[from] = {by_key_.best_from(from, 0), own_.best_from(from, lifetime)};
    best_[kBins] = best_[kBins - 1];
  }

  void fade(float factor) {
    for (Part* part : {&by_key_, &own_}) {
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        part->results[bin] = part->results[bin] < kTiny ? 0 : part->results[bin] * factor;
        part->exposure[bin] = part->exposure[bin] < kTiny ? 0 : part->exposure[bin] * factor;
      }
    }
  }

 private:
  static constexpr float kTiny = 1e-12F;
  static constexpr float kPriorResults = 16;

  struct Part {
    std::array<float, kBins> results{};
    std::array<float, kBins> exposure{};
    std::array<float, kBins> rates{};

    // Exposure that is not yet spread over the bins, so that adding a long stretch takes no loop.
    struct Edge {
      double within = 0;
      double beyond = 0;
    };
    std::array<Edge, kBins> edges{};

    void add_from(std::size_t bin, float rest_of_bin, float weight) {
      edges[bin].within += static_cast<double>(weight) * rest_of_bin;
      edges[bin].beyond += weight;
    }

    void fit(float prior, float ripe) {
      double open = 0;
      for (std::size_t bin = 0; bin < kBins; ++bin) {
        exposure[bin] +=
            static_cast<float>(std::max(edges[bin].within + open * (start_of(bin + 1) - start_of(bin)), 0.0));
        open += std::exchange(edges[bin], {}).beyond;
      }
      const std::size_t first = bin_of(ripe);
      float all_results = 0;
      float all_exposure = 0;
      for (std::size_t bin = first; bin < kBins; ++bin) {
        all_results += results[bin];
        all_exposure += exposure[bin];
      }
      const float mean = (all_results + std::max(prior, 0.1F)) / (all_exposure + 1);
      for (std::size_t bin = 0; bin < kBins; ++bin)
        rates[bin] = bin < first ? 0 : shrunk(results[bin], exposure[bin], mean, kPriorResults);
    }

    // A tuple that has had its own result moves to another table, so later ages count by the chance of
    // reaching them. With a lifetime of zero, all count alike.
    [[nodiscard]] float best_from(std::size_t from, float lifetime) const {
      float gain = 0;
      float time = 0;
      float waiting = 1;
      float best = 0;
      for (std::size_t bin = from; bin < kBins && waiting > kTiny; ++bin) {
        const float width = start_of(bin + 1) - start_of(bin);
        gain += waiting * width * rates[bin];
        time += waiting * width;
        best = std::max(best, gain / time);
        waiting /= 1 + rates[bin] * width * lifetime;
      }
      return best;
    }
  };

  struct Best {
    float by_key = 0;
    float own = 0;
  };

  Part by_key_;
  Part own_;
  std::array<Best, kBins + 1> best_{};
};

}  // namespace spillway::adaptive
