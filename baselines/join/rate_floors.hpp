#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <spillway/baselines/join/age_curve.hpp>
#include <spillway/core/join/model.hpp>

namespace spillway {

// Lower bounds on both sides' best rates, in one table by age. A tuple's stamp is its time, moved back for
// the right side by more than any age, so that a subtraction and a shift find its bound.
class RateFloors {
 public:
  enum class Stamp : std::uint64_t {};

  RateFloors(const AgeCurve& left, const AgeCurve& right)
      : shift_(std::bit_width(std::max(left.lifetime(), right.lifetime()) / kPlacesPerSide)) {}

  [[nodiscard]] Stamp stamp(Time time, Side side) const {
    return Stamp{static_cast<std::uint64_t>(time) - (offset(side) << shift_)};
  }

  // The tuple's age must not be above its side's lifetime.
  [[nodiscard]] float at(Stamp stamp, Time now) const {
    return floors_[(static_cast<std::uint64_t>(now) - static_cast<std::uint64_t>(stamp)) >> shift_];
  }

  void follow(const AgeCurve& curve, Side side) {
    // With the longest lifetimes the stamps wrap, so all bounds stay at zero.
    if ((offset(Side::Right) << shift_) == 0) return;
    for (std::size_t place = 0; place < curve.lifetime() >> shift_; ++place) {
      // A rate only rises within a bin, and the margin is more than rounding can take.
      double least = curve.best_rate(place << shift_);
      for (std::size_t bin = curve.bin_of(place << shift_) + 1; curve.start_of(bin) < (place + 1) << shift_;
           ++bin)
        least = std::min(least, curve.best_rate(curve.start_of(bin)));
      floors_[offset(side) + place] = least < 0x1p-100 ? 0 : static_cast<float>(least * (1 - 0x1p-20));
    }
  }

 private:
  static constexpr std::size_t kPlacesPerSide = 512;

  static std::uint64_t offset(Side side) { return static_cast<std::uint64_t>(side) * kPlacesPerSide; }

  std::uint64_t shift_;
  std::array<float, 2 * kPlacesPerSide> floors_{};
};

}  // namespace spillway
