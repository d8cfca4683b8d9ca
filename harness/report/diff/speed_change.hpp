#pragma once

#include <span>

namespace spillway {

// One run's repetitions, each with the speed of the reference loop beside it.
struct ReferencedSpeeds {
  std::span<const double> speeds;
  std::span<const double> references;
};

struct SpeedChange {
  double relative = 0;
  double p_value = 1;
};

// How a program's speed changed between two times at which the machine may have differed; docs/diff.md has
// the method. Every value must be positive, and each side must have some.
SpeedChange test_speed_change(const ReferencedSpeeds& before, const ReferencedSpeeds& after);

}  // namespace spillway
