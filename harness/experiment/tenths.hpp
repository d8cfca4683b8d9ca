// Results by the tenth of the trace in which they are made, which shows how far the whole can be trusted.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>

#include <spillway/harness/support/statistics.hpp>

namespace spillway {

inline constexpr std::size_t kTenths = 10;
inline constexpr std::size_t kFirstHalf = 5;

using ByTenth = std::array<std::uint64_t, kTenths>;

inline std::uint64_t results_in(const ByTenth& results, std::size_t first_tenths = kTenths) {
  return std::accumulate(results.begin(), results.begin() + first_tenths, std::uint64_t{0});
}

inline void add_tenths(ByTenth& sum, const ByTenth& more) {
  for (std::size_t tenth = 0; tenth < kTenths; ++tenth) sum[tenth] += more[tenth];
}

// Among the tenths that have results.
inline double worst_tenth(const ByTenth& made, const ByTenth& all) {
  double worst = 1;
  for (std::size_t tenth = 0; tenth < kTenths; ++tenth)
    worst = std::min(worst, share(made[tenth], all[tenth]).value_or(1));
  return worst;
}

inline std::optional<double> second_half(const ByTenth& made, const ByTenth& all) {
  return share(results_in(made) - results_in(made, kFirstHalf),
               results_in(all) - results_in(all, kFirstHalf));
}

// The fewest results that make up `recall` of `exact`.
inline double results_for(double recall, double exact) { return std::ceil(recall * exact * (1 - 1e-14)); }

}  // namespace spillway
