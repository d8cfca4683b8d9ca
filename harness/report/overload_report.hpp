#pragma once

#include <spillway/harness/experiment/overload_runs.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

// Adds the runs to the summary of a join or an aggregate.
Report overload_report(Report summary, const OverloadResult& result);

}  // namespace spillway
