#pragma once

#include <cmath>
#include <numbers>

#include <spillway/core/support/random.hpp>

namespace spillway {

// A standard normal draw, by Box and Muller's transform.
inline double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

}  // namespace spillway
