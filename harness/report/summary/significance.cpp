#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include <spillway/core/support/distributions.hpp>
#include <spillway/core/support/moments.hpp>
#include <spillway/harness/report/summary/significance.hpp>

namespace spillway {

// For whole degrees the integral is a finite series: Abramowitz and Stegun, 26.7.3 and 26.7.4.
double student_p(double t, std::uint64_t degrees) {
  const double angle = std::atan(std::abs(t) / std::sqrt(static_cast<double>(degrees)));
  const double cosine = std::cos(angle);
  const bool is_odd = degrees % 2 == 1;
  double sum = 0;
  double term = is_odd ? cosine : 1;
  for (std::uint64_t power = degrees % 2; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  const double within =
      is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
  return std::clamp(1 - within, 0.0, 1.0);
}

double student_quantile_95(std::uint64_t degrees) {
  // From there on the series of student_95() has twelve digits.
  constexpr std::uint64_t kMany = 500;
  if (degrees >= kMany) return student_95(degrees);
  return bisect(kNormal95, 13, -0.05, [&](double t) { return -student_p(t, degrees); });
}

double paired_t_p(std::span<const double> differences) {
  Moments moments;
  for (const double difference : differences) moments.add(difference);
  if (moments.variance() == 0) return moments.mean() == 0 ? 1 : 0;
  return student_p(moments.mean() / std::sqrt(moments.variance() / static_cast<double>(moments.count())),
                   moments.count() - 1);
}

double signed_rank_p(std::span<const double> differences) {
  constexpr std::size_t kMaxExact = 50;
  std::vector<double> sorted(differences.begin(), differences.end());
  std::erase(sorted, 0.0);
  std::sort(sorted.begin(), sorted.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
  // Ranks are doubled, so that shared ones stay whole.
  std::vector<std::size_t> ranks;
  std::size_t above = 0;
  double squares = 0;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && std::abs(sorted[end]) == std::abs(sorted[first])) ++end;
    for (std::size_t at = first; at < end; ++at) {
      ranks.push_back(first + end + 1);
      above += sorted[at] > 0 ? ranks.back() : 0;
      squares += std::pow(static_cast<double>(ranks.back()), 2);
    }
  }
  const std::size_t total = sorted.size() * (sorted.size() + 1);
  const std::size_t lesser = std::min(above, total - above);
  if (sorted.size() > kMaxExact)
    return std::erfc(static_cast<double>(total - 2 * lesser) / std::sqrt(2 * squares));
  // The chance of each sum, where each sign is a coin's.
  std::vector<double> chances(lesser + 1);
  chances[0] = 1;
  for (const std::size_t rank : ranks) {
    for (std::size_t sum = lesser + 1; sum-- > 0;)
      chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
  }
  return std::min(1.0, 2 * std::accumulate(chances.begin(), chances.end(), 0.0));
}

}  // namespace spillway
