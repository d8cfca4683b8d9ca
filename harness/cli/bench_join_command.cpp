#include <string>
#include <utility>
#include <vector>

#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/cli/timing_flags.hpp>
#include <spillway/harness/experiment/bench_join.hpp>
#include <spillway/harness/report/bench_report.hpp>

namespace spillway {
namespace {

constexpr std::string_view kDefaultMemory = "10%";

void run(const Call& call) {
  const JoinSpec join = read_join_spec(call, kDefaultMemory);
  const BenchSpec spec = read_bench_spec(call.flags);
  print(call, bench_report(bench_join(prepare_join(join, call.console), spec, call.console)));
}

}  // namespace

Command bench_join_command() {
  std::vector<FlagGroup> groups = join_flags();
  groups.insert(groups.end(), {shedding_flags(kDefaultMemory), timing_flags(), output_flags()});
  return {.name = "bench join",
          .summary = "Measure each policy's throughput and latency on pinned threads",
          .operands = kJoinOperands,
          .example = "bench join --workload zipf --window 1000 --policies fifo,prob",
          .groups = std::move(groups),
          .run = &run};
}

}  // namespace spillway
