// Throughput and latency of each policy, at each memory size or load, on the pinned pipeline.
#pragma once

#include <string>
#include <vector>

#include <spillway/harness/experiment/aggregate/answer_score.hpp>
#include <spillway/harness/experiment/bench/bench_stage.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/experiment/measures.hpp>

namespace spillway {

struct BenchRun {
  std::string policy;
  bool sees_future = false;
  double level = 0;  // a join's memory, or an aggregate's load
  Scores scores{};   // of one pass over the trace
  double skew = 1;
  Performance performance{};
  std::string against{};                  // the policy of its relative speed
  std::vector<NamedScores> statistics{};  // of an aggregate that has several; `scores` is the first one's
};

// A policy that outgrows a budget, and so is not timed at it.
struct UnfitRun {
  std::string policy;
  double level = 0;
};

// After a cancellation it holds the runs that had finished.
struct Bench {
  BenchSetting setting;
  std::vector<BenchRun> runs{};
  std::vector<UnfitRun> not_fitting{};
};

Bench bench_join(const JoinJob& job, const BenchSpec& spec, Context& context);
Bench bench_aggregate(const AggregateJob& job, const BenchSpec& spec, Context& context);

}  // namespace spillway
