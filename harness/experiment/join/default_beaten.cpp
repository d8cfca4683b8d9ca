#include <algorithm>
#include <cmath>

#include <spillway/harness/experiment/join/compare_join.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

void note_if_default_was_beaten(const Comparison& comparison, std::span<const PolicyChoice> policies,
                                Context& context) {
  const MeasureName sought = sought_measure(comparison.join.exact);
  const auto score_of = [&](const ComparedRun& run) { return run.scores[sought].value_or(0); };
  const std::size_t sizes = comparison.memories.size();
  const auto run_of = [&](const PolicyChoice& policy, std::size_t size) -> const ComparedRun& {
    return comparison.runs[static_cast<std::size_t>(&policy - policies.data()) * sizes + size];
  };
  const std::size_t streams = comparison.spec.join.trace.streams;
  // The default does not seek the archive metric.
  if (comparison.join.exact.partnered) return;
  const JoinPolicyEntry* the_default = find_join_policy(kDefaultJoinPolicy, streams);
  const auto ours = std::ranges::find(policies, the_default, &PolicyChoice::entry);
  if (ours == policies.end()) return;

  const ComparedRun* winner = nullptr;
  double least_share = 1;
  for (const PolicyChoice& rival : policies) {
    if (rival.entry == the_default || rival.entry->info.sees_future || rival.entry == &exact_join() ||
        rival.entry != find_join_policy(rival.entry->info.name, streams) ||
        rival.entry->info.name == kArchivePolicy)
      continue;
    for (std::size_t size = 0; size < sizes; ++size) {
      const double own = score_of(run_of(*ours, size));
      const double theirs = score_of(run_of(rival, size));
      if (!run_of(*ours, size).fits || own >= least_share * theirs) continue;
      least_share = own / theirs;
      winner = &run_of(rival, size);
    }
  }
  if (winner == nullptr) return;
  context.note(
      message("a simpler policy beat the default on this trace: where the gap is widest, at a memory of {}, "
              "{} kept {:.3g}% less than {}, by {}",
              with_commas(winner->memory), kDefaultJoinPolicy, std::ceil(1000 * (1 - least_share)) / 10,
              winner->policy, sought.measure()->name));
}

}  // namespace spillway
