// The oldest tuple goes, so the join behaves as if its window were shorter. The usual baseline.
#pragma once

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct Fifo : JoinHooks {
  static constexpr JoinPolicyInfo kInfo{.name = "fifo", .summary = "drops the oldest tuple"};
  static constexpr StoreFor<Fifo> kStore{StoreKind::Ring};

  static Slot victim(Pool pool, const HeldTuples& held) { return held.oldest(pool); }

  void serialize(StateArchive& /*archive*/) {}
};

}  // namespace spillway
