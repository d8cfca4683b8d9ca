// A full memory refuses arrivals, as a bounded buffer does. What is held stays until it expires.
#pragma once

#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct DropNewest : JoinHooks {
  static constexpr JoinPolicyInfo kInfo{.name = "drop-newest", .summary = "refuses arrivals while full"};
  static constexpr StoreFor<DropNewest> kStore{StoreKind::Counted};

  static bool refuses(const Arrival& /*arrival*/, Pool /*pool*/, const HeldSides& /*held*/) { return true; }
  static Slot victim(Pool pool, const HeldSides& held) { return held.newest(pool); }

  void serialize(StateArchive& /*archive*/) {}
};

}  // namespace spillway
