#include <algorithm>
#include <cmath>

#include <spillway/harness/workloads/zipf_ranks.hpp>

namespace spillway {

ZipfRanks::ZipfRanks(std::uint64_t count, double skew)
    : count_(static_cast<double>(count)),
      skew_(skew),
      least_area_(area(1.5) - weight(1)),
      most_area_(area(count_ + 0.5)),
      sure_distance_(2 - rank_at(area(2.5) - weight(2))) {}

std::uint64_t ZipfRanks::draw(Random& random) const {
  for (;;) {
    const double drawn = least_area_ + random.unit() * (most_area_ - least_area_);
    const double point = rank_at(drawn);
    const double rank = std::clamp(std::floor(point + 0.5), 1.0, count_);
    if (rank - point <= sure_distance_ || drawn >= area(rank + 0.5) - weight(rank)) {
      return static_cast<std::uint64_t>(rank);
    }
  }
}

double ZipfRanks::weight(double rank) const { return std::pow(rank, -skew_); }

// expm1 and log1p keep these two precise for a skew near 1.
double ZipfRanks::area(double rank) const {
  const double power = 1 - skew_;
  return power == 0 ? std::log(rank) : std::expm1(power * std::log(rank)) / power;
}

double ZipfRanks::rank_at(double given_area) const {
  const double power = 1 - skew_;
  return std::exp(power == 0 ? given_area : std::log1p(std::max(power * given_area, -1.0)) / power);
}

}  // namespace spillway
