#include <algorithm>

#include <spillway/harness/query/overload_spec.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

constexpr std::string_view kTimedMemory = "10%";
constexpr std::string_view kTimedLoad = "4";

}  // namespace

std::vector<SettingGroup> bench_join_settings() {
  const Setting partitions{
      "partitions", "N[,N]",
      "split the keys by hash, and the memory evenly (default 1); a list gives a scaling table"};
  return join_settings() + shedding_settings(kTimedMemory).with({partitions}) + timing_settings() +
         overload_settings(true);
}

TimedSpec<JoinSpec> read_bench_join_spec(const Request& request) {
  TimedSpec<JoinSpec> spec;
  spec.bench = read_bench_spec(request.settings);
  spec.overload = read_overload_spec(request.settings, true, spec.bench);
  // Under overload it is time that runs out, so by default memory does not.
  spec.query = read_join_spec(request, spec.overload ? "100%" : kTimedMemory);
  if (spec.overload)
    forbid(request.settings, {"match", "outer", "function", "value", "budget"},
           message("is scored on one pass of the trace, and `offered-load` drops other rows on each lap"));
  if (spec.overload && spec.query.policies.empty()) spec.query.policies = {"fifo"};
  const auto knows_two_sides = [](const DropperEntry* dropper) { return dropper->info.name == "semantic"; };
  if (spec.overload && spec.query.trace.streams > 2 &&
      std::ranges::any_of(spec.overload->droppers, knows_two_sides))
    refuse(
        "`drop` semantic knows only a left and a right side, and this join has {} streams; choose random or "
        "keys",
        spec.query.trace.streams);
  return spec;
}

std::vector<SettingGroup> bench_aggregate_settings() {
  const Setting partitions{"partitions", "N[,N]",
                           "split the groups by hash (default 1); a list gives a scaling table"};
  return aggregate_settings() + sampling_settings(kTimedLoad).with({partitions}) + timing_settings() +
         overload_settings(false);
}

TimedSpec<AggregateSpec> read_bench_aggregate_spec(const Request& request, const Context& context) {
  TimedSpec<AggregateSpec> spec;
  spec.bench = read_bench_spec(request.settings);
  spec.overload = read_overload_spec(request.settings, false, spec.bench);
  spec.query = read_aggregate_spec(request, kTimedLoad, context);
  if (spec.overload) forbid(request.settings, {"truth"}, message("is scored only at a fixed `load`"));
  if (spec.overload && has_tolerance(request.settings))
    refuse(
        "`policies`: a door with a tolerance ignores the load, so no controller can steer it; leave the "
        "tolerance out");
  if (spec.overload && spec.query.policies.empty()) spec.query.policies = {"uniform", "balanced"};
  return spec;
}

}  // namespace spillway
