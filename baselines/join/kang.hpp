// Drops the tuple whose partners arrive least often: P(x) × the other side's arrival rate; on a tie, the
// oldest. On uniform keys the slower stream therefore gets the memory. After Kang, Naughton and Viglas,
// "Evaluating Window Joins over Unbounded Streams" (ICDE 2003), who divide memory between the streams; the
// rank per key is this project's reading of the frequency-based baseline of Klein and others.
#pragma once

#include <spillway/baselines/join/frequencies.hpp>
#include <spillway/baselines/join/prob.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// (partners / the other side's events) × (those events / the time so far). The time is the same for both
// sides, so the count of partners alone orders the tuples.
struct PartnerRates : PastFrequencies {
  using PastFrequencies::PastFrequencies;
  [[nodiscard]] static Count total(Side /*side*/) { return 1; }
};

struct Kang : BasicProb<PartnerRates> {
  static constexpr JoinPolicyInfo kInfo{.name = "kang",
                                        .summary = "prob's rank times the other side's arrival rate"};
  static constexpr StoreFor<Kang> kStore{StoreKind::Statistics};
  using BasicProb::BasicProb;

  void serialize(StateArchive& archive) { BasicProb::serialize(archive); }
};

}  // namespace spillway
