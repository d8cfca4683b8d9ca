// What the user asks of runs in which events arrive faster than the workers can take them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/baselines/offline/bracket.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/query/aggregate_spec.hpp>
#include <spillway/harness/query/bench_spec.hpp>
#include <spillway/harness/query/join_spec.hpp>
#include <spillway/harness/query/policy_parameters.hpp>

namespace spillway {

enum class Arrivals : std::uint8_t { Constant, Poisson, Bursty, Trace };
enum class ClockKind : std::uint8_t { Wall, Virtual };

// Multiples of the capacity, each offered for an equal time.
struct OfferedLoad {
  std::vector<double> steps{};

  [[nodiscard]] double mean() const {
    double sum = 0;
    for (const double step : steps) sum += step;
    return sum / static_cast<double>(steps.size());
  }
};

using ControllerChoice = Choice<ControllerEntry>;

struct OverloadSpec {
  std::vector<OfferedLoad> loads{};
  Arrivals arrivals = Arrivals::Constant;
  ClockKind clock = ClockKind::Wall;
  std::vector<ControllerChoice> controllers{};
  std::vector<const DropperEntry*> droppers{};  // for a join
  std::int64_t target_ns = 5'000'000;
  std::optional<double> seconds{};           // that the arrivals should last, by looping the trace
  std::optional<offline::StopRule> bound{};  // if each run is to have its optimum
};

SettingGroup overload_settings(bool is_join);

// Nothing without an offered load. It sets the benchmark's cost either way.
std::optional<OverloadSpec> read_overload_spec(const Options& settings, bool is_join, BenchSpec& bench);

// A join or an aggregate, and how to time it.
template <class Spec>
struct TimedSpec {
  Spec query{};
  BenchSpec bench{};
  std::optional<OverloadSpec> overload{};
};

std::vector<SettingGroup> bench_join_settings();
TimedSpec<JoinSpec> read_bench_join_spec(const Request& request);

std::vector<SettingGroup> bench_aggregate_settings();
TimedSpec<AggregateSpec> read_bench_aggregate_spec(const Request& request, const Context& context);

}  // namespace spillway
