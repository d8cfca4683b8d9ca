#pragma once

#include <spillway/harness/experiment/compare_join.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

Report compare_report(const Comparison& comparison);

}  // namespace spillway
