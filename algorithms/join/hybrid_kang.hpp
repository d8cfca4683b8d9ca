// Drops the tuple with the lowest product of kang's rank and its completeness; on a tie, the oldest.
// Equation 11 of Klein, Hackenbroich and Lehner, "How to Screen a Data Stream".
#pragma once

#include <spillway/baselines/join/kang.hpp>
#include <spillway/baselines/join/scaled_prob.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct HybridKang : ScaledProb<PartnerRates, &Attributes::completeness> {
  static constexpr JoinPolicyInfo kInfo{.name = "hybrid-kang",
                                        .summary = "kang's rank times the tuple's completeness",
                                        .needs_completeness = true};
  using ScaledProb::ScaledProb;

  void serialize(StateArchive& archive) { ScaledProb::serialize(archive); }
};

}  // namespace spillway
