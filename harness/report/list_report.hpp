#pragma once

#include <spillway/harness/report/report.hpp>

namespace spillway {

// The policies and workloads, with their parameters.
Report list_report();

}  // namespace spillway
