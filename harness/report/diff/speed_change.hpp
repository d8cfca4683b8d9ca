#pragma once

#include <span>

#include <spillway/harness/pipeline/estimate.hpp>

namespace spillway {

// One run's repetitions, each with the speed of the reference loop beside it.
struct ReferencedSpeeds {
  std::span<const double> speeds;
  std::span<const double> references;
};

// A run's speed over another's in the same rounds.
struct SpeedRatio {
  Estimate whole;
  double in_workers = 1;  // leaving out the time for which they waited
};

struct SpeedChange {
  double relative = 0;
  double p_value = 1;
};

// How a program's speed changed between two times at which the machine may have differed; docs/diff.md has
// the method. Every value must be positive, and each side must have some.
SpeedChange test_speed_change(const ReferencedSpeeds& before, const ReferencedSpeeds& after);

// The same for a ratio. `relative` is the part of the change that the run's own speed shows too.
SpeedChange test_ratio_change(const SpeedRatio& from, const SpeedRatio& to, const ReferencedSpeeds& before,
                              const ReferencedSpeeds& after);

}  // namespace spillway
