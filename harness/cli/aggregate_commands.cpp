#include <utility>
#include <vector>

#include <spillway/harness/cli/aggregate_flags.hpp>
#include <spillway/harness/cli/overload_flags.hpp>
#include <spillway/harness/cli/timing_flags.hpp>
#include <spillway/harness/report/aggregate_report.hpp>
#include <spillway/harness/report/aggregate_summary.hpp>
#include <spillway/harness/report/overload_report.hpp>

namespace spillway {
namespace {

constexpr std::string_view kComparedLoads = "2,5,10";
constexpr std::string_view kTimedLoad = "4";
// Most samplers draw at random, and one draw says little.
constexpr std::uint64_t kUsualSeeds = 5;

void compare(const Call& call) {
  const AggregateSpec spec = read_aggregate_spec(call, kComparedLoads);
  const std::size_t seeds = call.flags.count("seeds", kUsualSeeds, 1, 10'000);
  const AggregateJob job = prepare_aggregate(spec, call.console);
  print(call, aggregate_report(job, compare_aggregate(job, seeds, call.console), call.flags.has("answers")));
}

void bench(const Call& call) {
  BenchSpec timing = read_bench_spec(call.flags);
  const std::optional<OverloadSpec> overload = read_overload_spec(call.flags, false, timing);
  AggregateSpec spec = read_aggregate_spec(call, kTimedLoad);
  if (overload && spec.policies.empty()) spec.policies = {"uniform", "balanced"};
  const AggregateJob job = prepare_aggregate(spec, call.console);
  print(call, overload ? overload_report(aggregate_summary(job, false),
                                         overload_aggregate(job, *overload, timing, call.console))
                       : aggregate_bench_report(job, bench_aggregate(job, timing, call.console)));
}

}  // namespace

Command compare_aggregate_command() {
  std::vector<FlagGroup> groups = aggregate_flags();
  const FlagGroup comparing{
      "Comparing",
      {{"queries", "FILE.toml", "several queries that share their filters and the load"},
       {"seeds", "N", "run each sampler with N seeds, and give the mean and spread (default 5)"},
       {"answers", "", "list the exact answers too"}}};
  groups.insert(groups.end(), {sampling_flags(kComparedLoads), comparing, output_flags()});
  return {
      .name = "compare aggregate",
      .summary = "Score each sampler's answers and intervals against the exact ones",
      .operands = kAggregateOperands,
      .example =
          "compare aggregate tests/data/nycflights13/weather.csv.zst --value temp --group origin --every 1d",
      .groups = std::move(groups),
      .run = &compare};
}

Command bench_aggregate_command() {
  std::vector<FlagGroup> groups = aggregate_flags();
  FlagGroup sampling = sampling_flags(kTimedLoad);
  sampling.flags.push_back(
      {"partitions", "N[,N]", "split the groups by hash (default 1); a list gives a scaling table"});
  groups.insert(groups.end(), {sampling, timing_flags(), overload_flags(false), output_flags()});
  return {.name = "bench aggregate",
          .summary = "Measure each sampler's throughput and latency on pinned threads",
          .operands = kAggregateOperands,
          .example =
              "bench aggregate tests/data/nycflights13/flights.csv.zst --value dep_delay --group origin "
              "--every 1d --policies uniform,balanced",
          .groups = std::move(groups),
          .run = &bench};
}

}  // namespace spillway
