#pragma once

#include <cstddef>
#include <span>

#include <spillway/harness/experiment/join_job.hpp>

namespace spillway {

struct BestTtl {
  PolicyChoice policy;
  std::size_t peak_memory = 0;
};

// Searches the pairs of per-side ages that make at least `recall` of the exact results with no memory limit,
// for the one whose peak is least. It tries every such pair if there are few, and otherwise narrows a grid.
// `jobs` is the whole trace, or its samples, whose results are added up and whose peaks are averaged.
BestTtl best_ttl(std::span<const JoinJob> jobs, double recall);

// The fewest results that make up `recall` of `exact`.
double results_for(double recall, double exact);

}  // namespace spillway
