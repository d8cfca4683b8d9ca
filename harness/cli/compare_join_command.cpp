#include <algorithm>

#include <spillway/harness/cli/bound_flags.hpp>
#include <spillway/harness/cli/join_flags.hpp>
#include <spillway/harness/experiment/sampled_comparison.hpp>
#include <spillway/harness/report/compare_report.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::size_t kDefaultSamples = 5;

// A sample leaves out whole keys, whose rows would pass for gaps in a source that has several.
void require_sources_within_keys(const TraceSpec& trace) {
  for (const TraceColumns& columns : trace.columns.values) {
    if (columns.labels.empty()) continue;
    const std::vector<std::string>& source = columns.labels.front().columns;
    for (const std::string& key : columns.key.columns) {
      if (std::ranges::find(source, key) != source.end()) continue;
      refuse(
          "--sample-keys leaves out rows, which --cadence would count as missed reports; add {} to --source, "
          "or leave out --sample-keys",
          in_quotes(key));
    }
  }
}

void run(const Call& call) {
  JoinSpec join = read_join_spec(call, kUsualMemories);
  KeySample& sample = join.trace.sample;
  sample.share = call.flags.number("sample-keys", 1, 1e-12, 1);
  if (sample.is_partial()) require_sources_within_keys(join.trace);
  CompareSpec spec{.partitions = call.flags.count("partitions", 1, 1, 4096),
                   .seed = join.seed,
                   .seeds = call.flags.count("seeds", sample.is_partial() ? kDefaultSamples : 1, 1, 10'000),
                   .finds_bounds = !call.flags.has("no-bound"),
                   .bound = read_bound_spec(call.flags)};
  for (const std::string& target : call.flags.list("target-recall"))
    spec.target_recalls.push_back(read_share(target, "--target-recall"));
  sample.samples = spec.seeds;
  sample.seed = spec.seed;
  print(call, compare_report(sample.is_partial()
                                 ? compare_on_samples(join, spec, call.console)
                                 : compare_join(prepare_join(join, call.console), spec, call.console)));
}

}  // namespace

Command compare_join_command() {
  std::vector<FlagGroup> groups = join_flags();
  groups.push_back(shedding_flags(kUsualMemories));
  groups.push_back(
      {"Comparison",
       {{"seeds", "N", "run each policy with N seeds, and give the mean and spread"},
        {"sample-keys", "1/N",
         "estimate from this share of the keys, in one sample per seed (default 5 seeds)"},
        {"target-recall", "R[,R]", "also find the least memory that reaches each, such as 95%,99%"},
        {"no-bound", "", "leave out the optimum"}}});
  groups.push_back(bound_flags());
  groups.push_back(output_flags());
  return {.name = "compare join",
          .summary = "Show what each policy loses, beside the exact join and the optimum",
          .operands = kJoinOperands,
          .example = "compare join orders.csv payments.csv --key order_id --between 0s,15m --memory 10%,25%",
          .groups = groups,
          .run = run};
}

}  // namespace spillway
