// A time to live per side, in event time. A tuple matches up to and including that age, and is then dropped.
// When memory is full all the same, the oldest goes. It is not a stream engine's state TTL, which counts
// processing time and which Flink's interval join ignores; see docs/engines.md.
#pragma once

#include <array>

#include <spillway/baselines/join/fifo.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Ttl : public Fifo {
 public:
  static constexpr std::array kParameters{
      ParameterInfo{"left", ParameterKind::Duration, "age after which left tuples go (default: never)"},
      ParameterInfo{"right", ParameterKind::Duration, "age after which right tuples go (default: never)"}};
  static constexpr JoinPolicyInfo kInfo{
      .name = "ttl", .summary = "drops at a set age per side; fifo when full", .parameters = kParameters};
  static constexpr StoreFor<Ttl> kStore{StoreKind::Ring};

  explicit Ttl(const JoinSetup& setup)
      : ages_{{setup.parameters.duration("left", kForever), setup.parameters.duration("right", kForever)}} {}

  [[nodiscard]] Age max_age(Side side) const { return ages_[side]; }

  void serialize(StateArchive& /*archive*/) {}

 private:
  PerSide<Age> ages_;
};

}  // namespace spillway
