#pragma once

#include <string>
#include <vector>

#include <spillway/harness/experiment/bounds.hpp>
#include <spillway/harness/experiment/join_spec.hpp>

namespace spillway {

struct BoundJoinSpec {
  BoundSpec bound{};
  bool is_curve = false;
  // Either of these needs exactly one memory size.
  std::string schedule_path{};
  std::string replay_path{};
};

struct JoinBounds {
  JoinSummary join;
  double wanted_gap = 0;
  std::vector<Bound> bounds{};
  bool is_replay = false;  // then the one bound is what the given schedule made, and nothing was solved
};

JoinBounds bound_join(const JoinSpec& join, const BoundJoinSpec& spec, Console& console);

}  // namespace spillway
