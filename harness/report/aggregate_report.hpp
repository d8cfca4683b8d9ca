#pragma once

#include <spillway/harness/experiment/bench_aggregate.hpp>
#include <spillway/harness/experiment/compare_aggregate.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

Report aggregate_report(const AggregateJob& job, const AggregateComparison& comparison, bool lists_answers);
Report aggregate_bench_report(const AggregateJob& job, const AggregateBench& bench);

}  // namespace spillway
