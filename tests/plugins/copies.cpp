// Built-in policies under other names, which must give the same results at the same speed.
#include <spillway/algorithms/aggregate/balanced.hpp>
#include <spillway/baselines/aggregate/swinging_door.hpp>
#include <spillway/baselines/join/fifo.hpp>
#include <spillway/baselines/join/prob.hpp>
#include <spillway/plugin.hpp>

namespace {
using namespace spillway;

struct FifoCopy : Fifo {
  static constexpr JoinPolicyInfo kInfo{.name = "fifo-copy", .summary = "fifo, from a plug-in"};
  static constexpr StoreFor<FifoCopy> kStore{StoreKind::Ring};
};

struct ProbCopy : Prob {
  using Prob::Prob;
  static constexpr JoinPolicyInfo kInfo{.name = "prob-copy", .summary = "prob, from a plug-in"};
  static constexpr StoreFor<ProbCopy> kStore{StoreKind::Statistics};
};

struct BalancedCopy : Balanced {
  using Balanced::Balanced;
  static constexpr SamplerInfo kInfo{
      .name = "balanced-copy", .summary = "balanced, from a plug-in", .design = Balanced::kInfo.design};
};

struct SwingingDoorCopy : SwingingDoor {
  using SwingingDoor::SwingingDoor;
  static constexpr SamplerInfo kInfo{.name = "swinging-door-copy",
                                     .summary = "swinging-door, from a plug-in",
                                     .design = SwingingDoor::kInfo.design};
};

}  // namespace

SPILLWAY_PLUGIN(FifoCopy, ProbCopy, BalancedCopy, SwingingDoorCopy)
