// A join as the user asks for it, before its trace is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/quality/meter.hpp>
#include <spillway/harness/query/join_rules.hpp>
#include <spillway/harness/query/join_window.hpp>
#include <spillway/harness/query/memory_size.hpp>
#include <spillway/harness/query/source_settings.hpp>

namespace spillway {

// What the optimum and the advice seek.
enum class Objective : std::uint8_t { Results, Archive };

struct JoinSpec {
  TraceSpec trace{};
  std::optional<NamedOptions> workload{};  // in place of the trace's sources
  JoinWindows window{};
  StepRule step = StepRule::Tuple;
  Split split = Split::Shared;
  std::optional<Duration> warm_up{};
  std::vector<MemorySize> memories{};
  JoinRules rules{};
  std::optional<ResultQuery> query{};
  std::vector<std::string> policies{};  // with their parameters; none for all that apply
  std::uint64_t seed = 1;
  std::optional<Duration> cadence{};  // how often each source should report; gives completeness
  std::size_t quality_window = kUsualQualityWindow;
  PolicyRegistry registry{};  // where `policies` are looked up
  Objective objective = Objective::Results;
};

inline constexpr std::string_view kUsualMemories = "2%,5%,10%,25%,50%";

// Which trace to read and how to join it.
std::vector<SettingGroup> plain_join_settings();
// Those, and the rules.
std::vector<SettingGroup> join_settings();
SettingGroup memory_settings(std::string_view usual_memory);
// Those, and the policies. The caller adds and reads `partitions`.
SettingGroup shedding_settings(std::string_view usual_memory);

TraceSpec read_join_trace(const Request& request);
JoinSpec read_join_spec(const Request& request, std::string_view usual_memory = kUsualMemories);

}  // namespace spillway
