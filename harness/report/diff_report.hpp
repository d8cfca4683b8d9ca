#pragma once

#include <spillway/harness/report/report.hpp>
#include <spillway/harness/report/result_diff.hpp>

namespace spillway {

// The table leaves out the figures that stayed the same; JSON and CSV have them all.
Report diff_report(const ResultDiff& diff);

}  // namespace spillway
