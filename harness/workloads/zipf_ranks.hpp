#pragma once

#include <cstdint>

#include <spillway/core/support/random.hpp>

namespace spillway {

// Draws rank r of 1 to `count` with a chance in proportion to r^-skew, in constant time and space, by
// Hörmann and Derflinger's rejection-inversion: invert the area under x^-skew, round, and reject the little
// by which the curve's area round a rank exceeds that rank's weight.
class ZipfRanks {
 public:
  ZipfRanks(std::uint64_t count, double skew);

  std::uint64_t draw(Random& random) const;

 private:
  [[nodiscard]] double weight(double rank) const;
  // Under the curve, from 1 to `rank`.
  [[nodiscard]] double area(double rank) const;
  [[nodiscard]] double rank_at(double given_area) const;

  double count_;
  double skew_;
  double least_area_;
  double most_area_;
  double sure_distance_;  // a point no further than this below its rank is always accepted
};

}  // namespace spillway
