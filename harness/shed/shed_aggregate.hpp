#pragma once

#include <cstddef>
#include <string>

#include <spillway/harness/experiment/aggregate_spec.hpp>

namespace spillway {

struct ShedAggregateSpec {
  AggregateSpec aggregate;  // with one operand, query, sampler and load
  bool wants_answers;       // rather than the kept rows
  std::string weight_column;
  std::size_t most_waiting;  // rows, for derived quality
};

// Writes the kept rows or the answers to standard output, and returns a summary.
std::string shed_aggregate(const ShedAggregateSpec& spec, Console& console);

}  // namespace spillway
