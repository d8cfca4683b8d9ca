// Every sampler at every load, beside the exact answers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/experiment/aggregate/aggregate_runs.hpp>

namespace spillway {

// The largest load up to which a sampler stays within a target error. For one that ignores the load, it
// follows from what that kept.
struct BearableLoad {
  std::string policy;
  std::optional<double> load{};  // none if it misses the target even at load 1
  AggregateRun worst{};          // the query and statistic whose worst group errs most, at that load
  double missing = 0;            // the largest share of any statistic's answers
};

struct AggregateComparison {
  std::size_t seeds = 1;
  std::vector<AggregateRun> runs{};
  std::vector<BearableLoad> bearable{};  // with a target error only
  // With a query file only:
  std::vector<NetworkNode> nodes{};
  std::vector<Placement> placements{};
};

AggregateComparison compare_aggregate(const AggregateJob& job, Context& context);

}  // namespace spillway
