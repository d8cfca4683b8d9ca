#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/harness/experiment/join_job.hpp>

namespace spillway {

// With partitions, each memory figure is the sum of theirs.
struct RunOutcome {
  std::uint64_t results = 0;
  std::size_t peak_memory = 0;
  double mean_memory = 0;
  std::size_t statistics_bytes = 0;
  double ns_per_event = 0;  // CPU time inside the operator
};

// One pass over the trace, on the calling thread.
RunOutcome run_join(const JoinJob& job, const RunSetup& run);

ExactJoin run_exact_join(const JoinJob& job);

}  // namespace spillway
