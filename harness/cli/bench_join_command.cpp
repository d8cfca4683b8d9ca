#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/cli/overload_flags.hpp>
#include <spillway/harness/cli/timing_flags.hpp>
#include <spillway/harness/experiment/bench_join.hpp>
#include <spillway/harness/report/bench_report.hpp>
#include <spillway/harness/report/join_summary.hpp>
#include <spillway/harness/report/overload_report.hpp>

namespace spillway {
namespace {

constexpr std::string_view kDefaultMemory = "10%";

void run(const Call& call) {
  BenchSpec spec = read_bench_spec(call.flags);
  const std::optional<OverloadSpec> overload = read_overload_spec(call.flags, true, spec);
  // Under overload it is time that runs out, so by default memory does not.
  JoinSpec join = read_join_spec(call, overload ? "100%" : kDefaultMemory);
  if (overload && join.policies.empty()) join.policies = {"fifo"};
  const JoinJob job = prepare_join(join, call.console);
  print(call, overload ? overload_report(summary_report(job.summary()),
                                         overload_join(job, *overload, spec, call.console))
                       : bench_report(bench_join(job, spec, call.console)));
}

}  // namespace

Command bench_join_command() {
  std::vector<FlagGroup> groups = join_flags();
  FlagGroup shedding = shedding_flags(kDefaultMemory);
  *std::ranges::find(shedding.flags, "partitions", &Flag::name) = {
      "partitions", "N[,N]",
      "split the keys by hash, and the memory evenly (default 1); a list gives a scaling table"};
  groups.insert(groups.end(), {shedding, timing_flags(), overload_flags(true), output_flags()});
  return {.name = "bench join",
          .summary = "Measure each policy's throughput and latency on pinned threads",
          .operands = kJoinOperands,
          .example = "bench join --workload zipf --window 1000 --policies fifo,prob",
          .groups = std::move(groups),
          .run = &run};
}

}  // namespace spillway
