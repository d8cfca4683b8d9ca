// The least memory that reaches a target recall.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/experiment/join/optimum_solver.hpp>
#include <spillway/harness/query/compare_spec.hpp>

namespace spillway {

// A policy and a size that can be deployed, and what they make under the seed that was given.
struct Advice {
  std::optional<double> target{};
  std::string policy{};
  std::size_t memory = 0;
  double recall = 0;
  double recall_of_all = 0;
  std::optional<std::size_t> footprint{};
  std::uint64_t wrong_results = 0;
  std::uint64_t false_unmatched = 0;
  std::uint64_t unknown = 0;

  // Only with a target. These recalls are of the join of every row.
  std::size_t seeds = 1;  // with which it was tried
  std::optional<double> worst_tenth{};
  std::optional<std::size_t> first_half_memory{};  // the least that does for that half alone
  std::optional<double> second_half{};             // the recall there of that size
};

struct Sizing {
  enum class Kind : std::uint8_t { Policy, BestTtl, Optimum };

  double target = 0;
  Kind kind = Kind::Policy;
  std::string policy{};
  bool sees_future = false;
  std::optional<std::size_t> memory{};  // nothing if no size reaches the target
  double recall = 0;                    // measured at that size; otherwise at the largest that was tried
  // No size from here up to `memory` reaches the target. For the optimum: no smaller size can.
  std::size_t checked_from = 0;
  std::optional<std::size_t> footprint{};  // of a run at that size, where bytes are known
  // The size that holds as it is printed, for any seed, and with late rows counted as losses.
  std::optional<Advice> advice{};
};

// By target, then by policy. `jobs` is the whole trace, or its samples, whose sizes are `scale` times too
// small. `solvers` has one for each job, with whatever is left of its time limit, or none to leave the
// optimum out.
std::vector<Sizing> size_memory(std::span<const JoinJob> jobs, std::span<const OptimumSolver> solvers,
                                double scale, const CompareSpec& spec, Context& context);

struct BestTtl {
  PolicyChoice policy;
  std::size_t peak_memory = 0;  // in the terms of the limit
};

// Searches the pairs of per-side ages that make at least each recall of the exact results with no memory
// limit, for the one whose peak is least. It tries every such pair if there are few, and otherwise narrows a
// grid. `jobs` is the whole trace, or its samples, whose results are added up and whose peaks are averaged.
// `solvers` has one for each job, or none. Only so many tenths of the trace count.
std::vector<BestTtl> best_ttls(std::span<const JoinJob> jobs, std::span<const OptimumSolver> solvers,
                               std::span<const double> recalls, std::size_t tenths,
                               const offline::StopRule& stop, Context& context);

// Says so if not.
bool sizing_has_time(const offline::StopRule& stop, Context& context);

}  // namespace spillway
