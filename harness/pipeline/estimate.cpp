#include <algorithm>
#include <cmath>

#include <spillway/core/support/distributions.hpp>
#include <spillway/core/support/moments.hpp>
#include <spillway/harness/pipeline/estimate.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {

Estimate Estimate::widened(double margin) const {
  if (!ends) return *this;
  return {value,
          {{std::min(ends->low, value * std::exp(-margin)), std::max(ends->high, value * std::exp(margin))}}};
}

double log_deviation(std::span<const double> values) {
  Moments logs;
  for (const double value : values) logs.add(std::log(value));
  return logs.deviation();
}

std::vector<double> block_medians(std::span<const double> values) {
  std::vector<double> medians(std::min(values.size(), kMaxBlocks));
  const auto start = [&](std::size_t block) {
    return values.begin() + static_cast<std::ptrdiff_t>(block * values.size() / medians.size());
  };
  for (std::size_t block = 0; block < medians.size(); ++block)
    medians[block] = median({start(block), start(block + 1)});
  return medians;
}

Estimate estimate_from_blocks(double value, std::span<const double> blocks) {
  constexpr std::size_t kEnoughBlocks = 6;
  if (blocks.size() < 2) return {value};
  const Estimate range{
      value, {{std::min(value, std::ranges::min(blocks)), std::max(value, std::ranges::max(blocks))}}};
  if (blocks.size() >= kEnoughBlocks || std::ranges::min(blocks) <= 0) return range;
  return range.widened(student_95(blocks.size() - 1) * log_deviation(blocks) /
                       std::sqrt(static_cast<double>(blocks.size())));
}

Estimate estimate_median(const std::vector<double>& values) {
  return estimate_from_blocks(median(values), block_medians(values));
}

}  // namespace spillway
