#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <vector>

#include <spillway/core/support/moments.hpp>
#include <spillway/harness/report/diff/speed_change.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

// In logarithms.
struct BestSpeed {
  double mean;
  double range;
};

// Noise only ever slows a run, so the fastest few repetitions are the likeliest to repeat.
BestSpeed best_of(std::span<const double> speeds) {
  constexpr std::size_t kFastest = 3;
  std::vector<double> logs(speeds.size());
  std::ranges::transform(speeds, logs.begin(), [](double speed) { return std::log(speed); });
  std::ranges::sort(logs, std::greater<>{});
  logs.resize(std::min(logs.size(), kFastest));
  return {std::reduce(logs.begin(), logs.end()) / static_cast<double>(logs.size()),
          logs.front() - logs.back()};
}

// What differs from one process to the next, and so no repetition shows. It is more on a restless machine.
double unseen_error(const ReferencedSpeeds& before, const ReferencedSpeeds& after) {
  constexpr double kLeastError = 0.005;
  constexpr double kMostError = 0.025;
  Moments machine;
  for (const std::span<const double> references : {before.references, after.references}) {
    for (const double reference : references) machine.add(std::log(reference));
  }
  return std::numbers::sqrt2 * std::min(kLeastError + machine.deviation() / 2, kMostError);
}

double two_sided_p(double change, double error) {
  return std::erfc(std::abs(change) / error / std::numbers::sqrt2);
}

// The nearest to zero from one change to another.
double least_between(double a, double b) { return std::clamp(0.0, std::min(a, b), std::max(a, b)); }

double log_median(std::span<const double> values) { return std::log(median({values.begin(), values.end()})); }

// A program may not follow the reference at all, or thrice as far. Only what holds either way counts.
double beyond_machine(double change, double reference_change) {
  return least_between(change, change - 3 * reference_change);
}

}  // namespace

SpeedChange test_speed_change(const ReferencedSpeeds& before, const ReferencedSpeeds& after) {
  const BestSpeed from = best_of(before.speeds);
  const BestSpeed to = best_of(after.speeds);
  // A moment of calm may reach one side's fastest repetitions alone, so the medians must agree.
  const double change = least_between(
      beyond_machine(to.mean - from.mean, best_of(after.references).mean - best_of(before.references).mean),
      beyond_machine(log_median(after.speeds) - log_median(before.speeds),
                     log_median(after.references) - log_median(before.references)));
  const double error =
      std::hypot(unseen_error(before, after), std::hypot(from.range, to.range) / std::numbers::sqrt2);
  return {std::expm1(change), two_sided_p(change, error)};
}

SpeedChange test_ratio_change(const SpeedRatio& from, const SpeedRatio& to, const ReferencedSpeeds& before,
                              const ReferencedSpeeds& after) {
  // An interval spans the medians of eight blocks, whose range is about eight times the error of their mean.
  const auto error_of = [](const Estimate& ratio) {
    return ratio.ends ? std::log(ratio.ends->high / ratio.ends->low) / 8 : INFINITY;
  };
  // A busy neighbour of the source's core holds back only the faster policy, and so moves the ratio.
  const double change =
      least_between(std::log(to.whole.value / from.whole.value), std::log(to.in_workers / from.in_workers));
  const double own = log_median(after.speeds) - log_median(before.speeds) -
                     (log_median(after.references) - log_median(before.references));
  return {
      std::expm1(least_between(change, own)),
      two_sided_p(change, std::hypot(unseen_error(before, after), error_of(from.whole), error_of(to.whole)))};
}

}  // namespace spillway
