#pragma once

#include <spillway/harness/pipeline/topology.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

Report topology_report(const Topology& topology);

}  // namespace spillway
