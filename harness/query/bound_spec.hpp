#pragma once

#include <string>
#include <vector>

#include <spillway/baselines/offline/optimum.hpp>
#include <spillway/harness/query/join_spec.hpp>

namespace spillway {

// How the optimum is found.
struct BoundSpec {
  offline::Method method = offline::Method::Auto;
  offline::StopRule stop{};  // whose deadline is that of the whole command, from when this was read
};

struct BoundJoinSpec {
  JoinSpec join{};
  BoundSpec bound{};
  bool is_curve = false;
  // Either of these needs exactly one memory size.
  std::string schedule_path{};
  std::string replay_path{};
};

struct StaticSpec {
  TraceSpec relations{};               // a source for each, with only a key
  std::vector<MemorySize> memories{};  // shares are of all rows
  bool is_curve = false;
  std::string keep_path{};  // needs exactly one size
  std::uint64_t seed = 1;
};

SettingGroup bound_settings();
BoundSpec read_bound_spec(const Options& settings);

std::vector<SettingGroup> bound_join_settings();
BoundJoinSpec read_bound_join_spec(const Request& request);

std::vector<SettingGroup> bound_static_settings();
StaticSpec read_static_spec(const Request& request);

}  // namespace spillway
