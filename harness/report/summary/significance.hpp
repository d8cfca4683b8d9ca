// The statistics of a summary. Tests hold them to SciPy's values.
#pragma once

#include <cstdint>
#include <span>

namespace spillway {

// The chance that Student's t is at least this far from zero. Requires a degree of freedom.
double student_p(double t, std::uint64_t degrees);
// Where that chance is 5%. Unlike student_95(), it is exact.
double student_quantile_95(std::uint64_t degrees);

// Both are two-sided, and give 1 if every difference is zero. The first requires two differences.
double paired_t_p(std::span<const double> differences);
// Wilcoxon's signed-rank test. Zeros are left out, and equal sizes share their ranks. It is exact up to 50
// differences, and beyond that the normal approximation.
double signed_rank_p(std::span<const double> differences);

}  // namespace spillway
