#pragma once

#include <spillway/harness/experiment/join_job.hpp>

namespace spillway {

// Searches the pairs of per-side ages that make at least `recall` of the exact results with no memory limit,
// for the one whose peak is least. It tries every such pair if there are few, and otherwise narrows a grid.
PolicyChoice best_ttl(const JoinJob& job, double recall);

// The fewest results that make up `recall` of `exact`.
double results_for(double recall, double exact);

}  // namespace spillway
