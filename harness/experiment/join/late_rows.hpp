// What a lateness costs, against the join of every row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/harness/experiment/engines/engine_model.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>

namespace spillway {

// After the exact join of the rows that came in time, this fills in what the job says of all rows.
void count_late_results(JoinJob& job, const Context& context);

ByTenth results_of_every_row(const JoinJob& job, const Context& context);

// With nothing shed.
struct LatenessCost {
  Age lateness = 0;
  bool is_given = false;
  std::size_t late_rows = 0;
  double recall_of_all = 0;
  std::size_t peak_tuples = 0;
  std::size_t peak_waiting = 0;
  std::vector<EngineOutcome> engines{};  // in the order of kEngines, or none
};

// For none, the one that was given, and those that a half, 90%, 99% and all of the rows out of order need.
// `jobs` is the whole trace, or its samples. `engines` may be null.
std::vector<LatenessCost> lateness_costs(std::span<const JoinJob> jobs, const EngineModel* engines,
                                         Context& context);

}  // namespace spillway
