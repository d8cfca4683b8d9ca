// How many events of a key come on one stream by each time after one of its events, given for how long the
// key has been silent since. Times are shares of the longest life of a tuple.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace spillway::multi_adaptive {

// Bins are narrow at first, since a life is often far longer than the usual wait.
inline constexpr std::size_t kAgeBins = 16;

constexpr float start_of(std::size_t bin) { return static_cast<float>(bin * bin) / (kAgeBins * kAgeBins); }

struct Moment {
  explicit Moment(float share)
      : bin(std::min(static_cast<std::size_t>(static_cast<int>(std::sqrt(share) * kAgeBins)), kAgeBins - 1)),
        part(std::clamp((share - start_of(bin)) / (start_of(bin + 1) - start_of(bin)), 0.0F, 1.0F)) {}

  std::size_t bin;
  float part;
};

// `silence` is the bin in which the key first came again, or the present one if it has not. It is never past
// the bin that is asked about.
class ArrivalCurve {
 public:
  void add_arrival(std::size_t silence, std::size_t bin) { arrivals_[cell(silence, bin)] += 1; }
  void add_exposure(std::size_t silence, std::size_t bin, float exposure) {
    exposure_[cell(silence, bin)] += exposure;
  }

  [[nodiscard]] float arrivals_by(std::size_t silence, const Moment& moment) const {
    const float before = moment.bin > silence ? sums_[cell(silence, moment.bin - 1)] : 0;
    return before + moment.part * (sums_[cell(silence, moment.bin)] - before);
  }

  // Each silence's rates are drawn towards those of the next shorter one, and the first's towards their mean.
  // Afterwards, what it has seen counts for less.
  [[gnu::noinline]] void fit(float prior_rate) {
    constexpr float kPriorArrivals = 0.5F;
    constexpr float kMostArrivals = 4000;
    static constexpr float kTiny = 1e-12F;
    const auto drawn_to = [](float rate, float arrivals, float exposure) {
      return std::max((arrivals + kPriorArrivals) / (exposure + kPriorArrivals / rate), kTiny);
    };
    float all_arrivals = 0;
    float all_exposure = 0;
    for (std::size_t at = 0; at < kCells; ++at) {
      all_arrivals += arrivals_[at];
      all_exposure += exposure_[at];
    }
    for (std::size_t bin = 0; bin < kAgeBins; ++bin) {
      // Of the keys that were silent at least so long.
      std::array<float, kAgeBins + 1> arrivals{};
      std::array<float, kAgeBins + 1> exposure{};
      for (std::size_t silence = bin + 1; silence-- > 0;) {
        arrivals[silence] = arrivals[silence + 1] + arrivals_[cell(silence, bin)];
        exposure[silence] = exposure[silence + 1] + exposure_[cell(silence, bin)];
      }
      float rate = drawn_to(prior_rate, all_arrivals, all_exposure);
      for (std::size_t silence = 0; silence <= bin; ++silence) {
        if (silence == 0 || exposure[silence] < exposure[silence - 1])
          rate = drawn_to(rate, arrivals[silence], exposure[silence]);
        sums_[cell(silence, bin)] =
            (bin > silence ? sums_[cell(silence, bin - 1)] : 0) + rate * (start_of(bin + 1) - start_of(bin));
      }
    }
    const float kept = std::clamp(kMostArrivals / (all_arrivals + 1), 0.5F, 0.97F);
    for (std::size_t at = 0; at < kCells; ++at) {
      arrivals_[at] = arrivals_[at] < kTiny ? 0 : arrivals_[at] * kept;
      exposure_[at] = exposure_[at] < kTiny ? 0 : exposure_[at] * kept;
    }
  }

 private:
  static constexpr std::size_t kCells = kAgeBins * (kAgeBins + 1) / 2;

  static std::size_t cell(std::size_t silence, std::size_t bin) { return bin * (bin + 1) / 2 + silence; }

  std::array<float, kCells> arrivals_{};
  std::array<float, kCells> exposure_{};
  std::array<float, kCells> sums_{};  // through the end of the bin
};

}  // namespace spillway::multi_adaptive
