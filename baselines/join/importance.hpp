// Drops the tuple with the lowest P(x) × weight; on a tie, the oldest. It is PROB for a join whose results
// matter unequally: each is worth the smaller of its two tuples' weights. The objective is from Ojewole, Zhu
// and Hou (CIKM 2006).
#pragma once

#include <spillway/baselines/join/frequencies.hpp>
#include <spillway/baselines/join/scaled_prob.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct Importance : ScaledProb<PastFrequencies, &Attributes::weight> {
  static constexpr JoinPolicyInfo kInfo{
      .name = "importance", .summary = "prob's rank times the tuple's --weight", .needs_weights = true};
  using ScaledProb::ScaledProb;

  void serialize(StateArchive& archive) { ScaledProb::serialize(archive); }
};

}  // namespace spillway
