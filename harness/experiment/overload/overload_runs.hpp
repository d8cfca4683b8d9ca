// Joins and aggregates under more load than they can take.
#pragma once

#include <string>
#include <vector>

#include <spillway/harness/experiment/aggregate/answer_score.hpp>
#include <spillway/harness/experiment/bench/bench_stage.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/experiment/join/optimum_solver.hpp>
#include <spillway/harness/experiment/overload/overload_measures.hpp>

namespace spillway {

struct OverloadRun {
  std::string policy;
  OfferedLoad load;
  std::string controller;
  OverloadMeasures measures;

  Scores scores{};     // over all laps
  std::string drop{};  // empty for an aggregate
  std::size_t memory = 0;
  Layout layout{};
  Scaling scaling{};                      // of the capacity
  std::uint64_t results = 0;              // of a join, which a score rounds past 2^53
  std::optional<Range> optimum{};         // of a join on the virtual clock
  std::vector<NamedScores> statistics{};  // of an aggregate that has several; `scores` is the first one's
};

struct OverloadResult {
  OverloadSpec spec;
  BenchSetting setting;
  std::vector<OverloadRun> runs{};
};

OverloadResult overload_join(const JoinJob& job, const OverloadSpec& spec, const BenchSpec& bench,
                             Context& context);
OverloadResult overload_aggregate(const AggregateJob& job, const OverloadSpec& spec, const BenchSpec& bench,
                                  Context& context);

}  // namespace spillway
