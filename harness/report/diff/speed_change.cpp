#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <vector>

#include <spillway/core/support/moments.hpp>
#include <spillway/harness/report/diff/speed_change.hpp>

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

}  // namespace

SpeedChange test_speed_change(const ReferencedSpeeds& before, const ReferencedSpeeds& after) {
  // What differs from one process to the next, and so no repetition shows: at least, and on a restless
  // machine.
  constexpr double kLeastError = 0.005;
  constexpr double kMostError = 0.025;
  const BestSpeed from = best_of(before.speeds);
  const BestSpeed to = best_of(after.speeds);
  // A program may not follow the reference at all, or twice as far. Only what holds either way counts.
  const double plain = to.mean - from.mean;
  const double adjusted = plain - 2 * (best_of(after.references).mean - best_of(before.references).mean);
  const double change = std::clamp(0.0, std::min(plain, adjusted), std::max(plain, adjusted));

  Moments machine;
  for (const std::span<const double> references : {before.references, after.references}) {
    for (const double reference : references) machine.add(std::log(reference));
  }
  const double unseen = std::min(kLeastError + machine.deviation() / 2, kMostError);
  const double error = std::sqrt(2 * unseen * unseen + (from.range * from.range + to.range * to.range) / 2);
  return {std::expm1(change), std::erfc(std::abs(change) / error / std::numbers::sqrt2)};
}

}  // namespace spillway
