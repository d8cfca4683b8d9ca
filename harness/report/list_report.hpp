#pragma once

#include <spillway/harness/policies/registry.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

// The policies and workloads, with their parameters.
Report list_report(const PolicyRegistry& registry);

}  // namespace spillway
