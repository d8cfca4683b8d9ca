#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <spillway/harness/experiment/estimate.hpp>
#include <spillway/harness/experiment/join_job.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

struct CompareSpec {
  std::size_t partitions = 1;
  std::uint64_t seed = 1;
  std::size_t seeds = 1;  // seed, seed + 1, ...
  bool finds_bounds = true;
};

struct Bound {
  std::size_t memory = 0;
  std::uint64_t lower = 0;
  std::uint64_t upper = 0;
};

// One policy at one memory size, over all seeds.
struct ComparedRun {
  std::string policy;
  bool sees_future = false;
  std::size_t memory = 0;
  Estimate results{};
  std::size_t peak_memory = 0;
  Estimate mean_memory{};
  std::size_t statistics_bytes = 0;
  Estimate ns_per_event{};
};

struct Comparison {
  JoinSummary join;
  CompareSpec spec;
  std::vector<std::size_t> memories;
  std::vector<Bound> bounds{};      // for the sizes that have one
  std::vector<ComparedRun> runs{};  // by policy, then by memory
};

// Runs every policy at every size, and finds the bounds, all in parallel.
Comparison compare_join(const JoinJob& job, const CompareSpec& spec, Console& console);

}  // namespace spillway
