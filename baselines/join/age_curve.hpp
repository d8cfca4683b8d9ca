#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#include <spillway/core/time.hpp>

namespace spillway {

// C(a), the mean results that a tuple makes before age a, as straight lines over bins of age.
class AgeCurve {
 public:
  static constexpr std::size_t kMaxBins = 64;
  static constexpr std::size_t kMostBins = kMaxBins;  // its name in version 0.1
  using ByBin = std::array<double, kMaxBins>;

  // The ages are those below `lifetime`. Widths are a power of two, so that finding a bin needs no division.
  explicit AgeCurve(Age lifetime)
      : lifetime_(lifetime),
        shift_(lifetime == 0 ? 0 : static_cast<unsigned>(std::bit_width((lifetime - 1) / kMaxBins))),
        bins_(lifetime == 0 ? 0 : bin_of(lifetime - 1) + 1) {}

  [[nodiscard]] Age lifetime() const { return lifetime_; }
  [[nodiscard]] std::size_t bins() const { return bins_; }
  [[nodiscard]] std::size_t bin_of(Age age) const { return age >> shift_; }
  [[nodiscard]] Age start_of(std::size_t bin) const { return bin < bins_ ? Age{bin} << shift_ : lifetime_; }
  [[nodiscard]] Age width_of(std::size_t bin) const { return start_of(bin + 1) - start_of(bin); }

  // Each bin's results per unit of age.
  void set_rates(const ByBin& rates) {
    rates_ = rates;
    for (std::size_t bin = bins_; bin-- > 0;) best_from_[bin] = best_stay(bin, width_of(bin));
  }

  // The most results per unit of time that a tuple of this age can expect, however long it then stays: the
  // maximum over j > age of (C(j) - C(age)) / (j - age).
  [[nodiscard]] double best_rate(Age age) const {
    if (age >= lifetime_) return 0;
    const std::size_t bin = bin_of(age);
    if (best_from_[bin].end == bin + 1) return rates_[bin];
    return best_stay(bin, start_of(bin + 1) - age).rate;
  }

 private:
  struct Stay {
    double rate = 0;
    double length = 0;
    std::size_t end = 0;  // the first bin after it
  };

  // The best stays from later bins form C's upper hull, and each is worth adding while it raises the rate.
  [[nodiscard]] Stay best_stay(std::size_t bin, Age left_in_bin) const {
    Stay stay{rates_[bin], static_cast<double>(left_in_bin), bin + 1};
    while (stay.end < bins_ && best_from_[stay.end].rate > stay.rate) {
      const Stay& next = best_from_[stay.end];
      const double length = stay.length + next.length;
      stay = {(stay.rate * stay.length + next.rate * next.length) / length, length, next.end};
    }
    return stay;
  }

  Age lifetime_;
  unsigned shift_;
  std::size_t bins_;
  ByBin rates_{};
  std::array<Stay, kMaxBins> best_from_{};
};

}  // namespace spillway
