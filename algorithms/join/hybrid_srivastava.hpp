// Drops the tuple with the lowest product of srivastava's rank and its completeness; on a tie, the oldest.
// Equation 11 of Klein, Hackenbroich and Lehner, "How to Screen a Data Stream".
#pragma once

#include <spillway/baselines/join/srivastava.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct HybridSrivastava : BasicSrivastava<&Attributes::completeness> {
  static constexpr JoinPolicyInfo kInfo{.name = "hybrid-srivastava",
                                        .summary = "srivastava's rank times the tuple's completeness",
                                        .parameters = kParameters,
                                        .needs_completeness = true};
  using BasicSrivastava::BasicSrivastava;

  void serialize(StateArchive& archive) { BasicSrivastava::serialize(archive); }
};

}  // namespace spillway
