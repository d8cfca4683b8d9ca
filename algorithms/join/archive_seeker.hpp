// Spillway's policy for the archive metric, which Das, Gehrke and Riedewald left open. It is `adaptive`, with
// each expected result weighed by the tuples that it would complete. So it keeps a key's cluster whole, or
// lets all of it go.
#pragma once

#include <spillway/algorithms/join/adaptive.hpp>

namespace spillway {

struct ArchiveSeeker : Adaptive {
  static constexpr JoinPolicyInfo kInfo{
      .name = "archive", .summary = "adaptive, seeking the most tuples that meet all of their partners"};
  static constexpr StoreFor<ArchiveSeeker> kStore{StoreKind::Linked};

  explicit ArchiveSeeker(const JoinSetup& setup) : Adaptive(setup, adaptive::ArchiveWorth(setup.config)) {}

  void serialize(StateArchive& archive) { Adaptive::serialize(archive); }
};

}  // namespace spillway
