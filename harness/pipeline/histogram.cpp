#include <cmath>
#include <functional>
#include <numeric>

#include <spillway/harness/pipeline/histogram.hpp>

namespace spillway {

void Histogram::merge(const Histogram& from) {
  std::ranges::transform(counts_, from.counts_, counts_.begin(), std::plus<>{});
  max_ = std::max(max_, from.max_);
}

std::uint64_t Histogram::count() const { return std::reduce(counts_.begin(), counts_.end()); }

std::uint64_t Histogram::quantile(double share) const {
  const double rank = std::max(1.0, std::ceil(share * static_cast<double>(count())));
  std::uint64_t seen = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    seen += counts_[bucket];
    if (static_cast<double>(seen) >= rank) return std::min(highest_in(bucket), max_);
  }
  return max_;
}

std::uint64_t Histogram::highest_in(std::size_t bucket) {
  const std::size_t dropped_bits = std::max<std::size_t>(bucket / kPerOctave, 1) - 1;
  const std::uint64_t lowest = std::uint64_t{bucket - dropped_bits * kPerOctave} << dropped_bits;
  return lowest + ((std::uint64_t{1} << dropped_bits) - 1);
}

}  // namespace spillway
