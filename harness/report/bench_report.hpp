#pragma once

#include <spillway/harness/experiment/bench_join.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

Report bench_report(const JoinBench& bench);

}  // namespace spillway
