// Neyman allocation over the groups: each gets tuples in proportion to how far its answer would stray with
// one, which makes the sum of the answers' squared errors least.
#pragma once

#include <cmath>

#include <spillway/baselines/aggregate/group_rates.hpp>

namespace spillway {

struct NeymanScore {
  static constexpr SamplerInfo kInfo{
      .name = "stratified", .summary = "gives each group a rate by its running spread and size (Neyman)"};

  static double of(const AnswerStatistics& group, Function function) {
    if (function == Function::Count) return 1;
    // A total also varies with the number of tuples drawn, so its spread is about zero.
    if (function == Function::Sum) return std::sqrt(group.variance + group.mean * group.mean);
    return std::sqrt(group.variance) / group.size;
  }
};

using Stratified = GroupRates<NeymanScore>;

}  // namespace spillway
