#pragma once

#include <spillway/harness/experiment/compare_join.hpp>
#include <spillway/harness/experiment/join_spec.hpp>

namespace spillway {

// Estimates a comparison from samples of the keys. Each sample is run with its share of the memory, and its
// counts are scaled back up.
Comparison compare_on_samples(const JoinSpec& join, const CompareSpec& spec, Console& console);

}  // namespace spillway
