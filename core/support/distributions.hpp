// The few quantiles that the samplers need, so that embedding one needs no library.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace spillway {

// The normal quantile at 0.975, which bounds a 95% interval.
inline constexpr double kNormal95 = 1.959963984540054;

// The x in [low, high] at which a rising function reaches `target`.
template <class Rising>
double bisect(double low, double high, double target, Rising rising, int steps = 64) {
  for (int step = 0; step < steps; ++step) {
    const double middle = low + (high - low) / 2;
    (rising(middle) < target ? low : high) = middle;
  }
  return low + (high - low) / 2;
}

// The inverse of the standard normal distribution function, as exact as std::erfc.
inline double normal_quantile(double share) {
  // Only the lower tail keeps its precision.
  const double lower = bisect(-40, 0, std::min(share, 1 - share),
                              [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; });
  return share > 0.5 ? -lower : lower;
}

// Student's quantile at 0.975, to five digits. Requires degrees >= 1.
inline double student_95(std::uint64_t degrees) {
  constexpr std::array kFew{12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624};
  if (degrees <= kFew.size()) return kFew[degrees - 1];
  // The Cornish-Fisher series about the normal quantile.
  constexpr double kZ = kNormal95;
  constexpr double kSquare = kZ * kZ;
  constexpr std::array kTerms{
      kZ * (kSquare + 1) / 4, kZ * ((5 * kSquare + 16) * kSquare + 3) / 96,
      kZ * (((3 * kSquare + 19) * kSquare + 17) * kSquare - 15) / 384,
      kZ * ((((79 * kSquare + 776) * kSquare + 1482) * kSquare - 1920) * kSquare - 945) / 92160};
  const double inverse = 1 / static_cast<double>(degrees);
  return kZ + inverse * (kTerms[0] + inverse * (kTerms[1] + inverse * (kTerms[2] + inverse * kTerms[3])));
}

}  // namespace spillway
