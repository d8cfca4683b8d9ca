#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/experiment/compare_join.hpp>
#include <spillway/harness/report/compare_report.hpp>

namespace spillway {
namespace {

constexpr std::string_view kDefaultMemory = "2%,5%,10%,25%,50%";

void run(const Call& call) {
  const JoinSpec join = read_join_spec(call, kDefaultMemory);
  const CompareSpec spec{.partitions = call.flags.count("partitions", 1, 1, 4096),
                         .seed = join.seed,
                         .seeds = call.flags.count("seeds", 1, 1, 10'000),
                         .finds_bounds = !call.flags.has("no-bound")};
  print(call, compare_report(compare_join(prepare_join(join, call.console), spec, call.console)));
}

}  // namespace

Command compare_join_command() {
  std::vector<FlagGroup> groups = join_flags();
  groups.push_back(shedding_flags(kDefaultMemory));
  groups.push_back({"Comparison",
                    {{"seeds", "N", "run each policy with N seeds, and give the mean and spread"},
                     {"no-bound", "", "leave out the optimum"}}});
  groups.push_back(output_flags());
  return {.name = "compare join",
          .summary = "Show what each policy loses, beside the exact join and the optimum",
          .operands = kJoinOperands,
          .example = "compare join orders.csv payments.csv --key order_id --between 0s,15m --memory 10%,25%",
          .groups = groups,
          .run = run};
}

}  // namespace spillway
