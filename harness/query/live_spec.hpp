// What the user asks of the live filter.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/query/aggregate_spec.hpp>
#include <spillway/harness/query/join_spec.hpp>

namespace spillway {

struct LiveSpec {
  std::size_t most_waiting = 0;    // rows, for derived quality
  std::optional<Duration> idle{};  // in wall time: how long the others wait for a silent pipe
  std::optional<std::size_t> budget{};
  // Each is empty if it is not wanted.
  std::string out{};
  std::string metrics{};
  std::string state{};
  std::chrono::nanoseconds checkpoint_every{};
  // The settings that a checkpoint must share, by name. The command is under "".
  std::map<std::string, std::string> identity{};
};

struct ShedJoinSpec {
  JoinSpec join{};  // with one policy and one memory size, in tuples
  LiveSpec live{};
  double audit = 0;  // the share of the keys
};

struct ShedAggregateSpec {
  AggregateSpec aggregate{};       // with one query, sampler and load
  bool wants_answers = false;      // rather than the kept rows
  bool wants_all_windows = false;  // among the answers, those in which nothing was kept
  std::string weight_column = "weight";
  LiveSpec live{};
};

// Why a setting of compare cannot work on a live stream, or nothing if it can.
std::string_view why_not_live(std::string_view name);

std::vector<SettingGroup> shed_join_settings();
ShedJoinSpec read_shed_join_spec(const Request& request);

std::vector<SettingGroup> shed_aggregate_settings();
ShedAggregateSpec read_shed_aggregate_spec(const Request& request, const Context& context);

}  // namespace spillway
