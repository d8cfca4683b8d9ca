#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <spillway/core/support/distributions.hpp>
#include <spillway/harness/live/watch/recall_estimate.hpp>

namespace spillway {
namespace {

// With fewer, the spread among the keys is itself a guess.
constexpr double kFewestKeys = 10;

struct TallySums {
  double exact = 0;
  double kept = 0;
  double exact_squares = 0;
  double lost_squares = 0;
};

// The share kept within the sample. Its variance is the jackknife's, and its interval is Wilson's for as many
// independent results as would vary so.
RecallInterval by_sampled_share(std::span<const ResultTally> groups, const TallySums& sums, double key_share,
                                double keys, double z) {
  const double share = sums.kept / sums.exact;
  double variance = 0;
  for (const ResultTally& group : groups) {
    const auto exact = static_cast<double>(group.exact);
    variance += (1 - key_share) *
                std::pow((static_cast<double>(group.kept) - share * exact) / (sums.exact - exact), 2);
  }
  const double trials =
      variance > 0 ? std::min(share * (1 - share) / variance, sums.exact / (1 - key_share)) : keys;
  const double prior = z * z / trials;
  const double centre = (share + prior / 2) / (1 + prior);
  const double margin = z * std::sqrt((share * (1 - share) + prior / 4) / trials) / (1 + prior);
  return {share, std::max(centre - margin, 0.0), std::min(centre + margin, 1.0)};
}

// What was kept is known, so only the loss need be scaled up.
RecallInterval by_sampled_loss(const TallySums& sums, double groups, double key_share, double all_kept,
                               double z) {
  const double lost = sums.exact - sums.kept;
  // Keys that share a group add their products to its square.
  const double squares = std::max(sums.lost_squares - (lost * lost - sums.lost_squares) / groups, lost);
  const double factor = std::exp(z * std::sqrt((1 - key_share) * squares) / lost);
  const auto recall = [&](double sampled_loss) { return all_kept / (all_kept + sampled_loss / key_share); };
  return {recall(lost), recall(lost * factor), recall(lost / factor)};
}

}  // namespace

[[gnu::cold]] RecallEstimate estimate_recall(std::span<const ResultTally> groups, double key_share,
                                             std::optional<std::uint64_t> all_kept) {
  TallySums sums;
  for (const ResultTally& group : groups) {
    const auto exact = static_cast<double>(group.exact);
    const auto kept = static_cast<double>(group.kept);
    sums = {sums.exact + exact, sums.kept + kept, sums.exact_squares + exact * exact,
            sums.lost_squares + (exact - kept) * (exact - kept)};
  }
  if (sums.exact == 0) return {key_share};
  const double keys = sums.exact * sums.exact / sums.exact_squares;
  const double share = sums.kept / sums.exact;
  if (key_share >= 1) return {key_share, keys, RecallInterval{share, share, share}};
  if (keys < kFewestKeys) return {key_share, keys};
  const double z = student_95(static_cast<std::uint64_t>(keys) - 1);
  const RecallInterval one = by_sampled_share(groups, sums, key_share, keys, z);
  if (!all_kept || share == 1) return {key_share, keys, one};
  // The first misleads where a busy key outside the sample keeps more than the rest, and the second where it
  // loses more. So the interval spans both.
  const RecallInterval other =
      by_sampled_loss(sums, static_cast<double>(groups.size()), key_share, static_cast<double>(*all_kept), z);
  return {key_share, keys,
          RecallInterval{one.high - one.low < other.high - other.low ? one.value : other.value,
                         std::min(one.low, other.low), std::max(one.high, other.high)}};
}

[[gnu::cold]] std::string describe(const RecallEstimate& estimate) {
  const std::string audit = fmt::format("an audit of {:.3g}% of the keys", 100 * estimate.key_share);
  if (!estimate.recall) return audit + " has too few keys with results to estimate the recall";
  // Outwards, so that rounding never narrows it.
  return fmt::format("{} puts the recall at {:.1f}% (95% interval {:.1f}% to {:.1f}%)", audit,
                     100 * estimate.recall->value, std::floor(1000 * estimate.recall->low) / 10,
                     std::ceil(1000 * estimate.recall->high) / 10);
}

}  // namespace spillway
