// Where a join's tuples get their completeness: from a column, or from the gaps in each source's reports.
#pragma once

#include <cstddef>

#include <spillway/core/quality/meter.hpp>
#include <spillway/harness/input/load_trace.hpp>

namespace spillway {

inline constexpr NumberRule kJoinCompletenessRule{
    0, 1, false,
    "completeness must be a share from 0 to 1, and not missing; leave such rows out with --where"};

// How often each source should report.
struct Cadence {
  Duration period;
  std::size_t quality_window = kUsualQualityWindow;
};

// By event. The sources are the trace's first label column, or else its keys, and each side has its own.
GrowingArray<double> derive_completeness(const Trace& trace, const Cadence& cadence, Console& console);

}  // namespace spillway
