#include <algorithm>

#include <spillway/harness/experiment/join/size_trials.hpp>

namespace spillway {

SizeTrials::SizeTrials(std::span<const JoinJob> all_jobs, double their_scale, const CompareSpec& their_spec,
                       offline::StopRule rule, Context& caller)
    : jobs(all_jobs), scale(their_scale), spec(their_spec), stop(std::move(rule)), context(caller) {
  for (const JoinJob& job : jobs) {
    exact += static_cast<double>(job.exact.results);
    events += job.trace.events.size();
    // Any side of any partition may be the one that needs the whole peak.
    enough =
        std::max(enough, job.exact.peak_of(job.rules) * spec.partitions * (job.split == Split::Even ? 2 : 1));
  }
  constexpr std::size_t kGrains = 8192;
  grain = rules().limits_bytes() ? enough / (kGrains * spec.partitions) + 1 : 1;
  enough = in_grains(enough);
}

RunOutcome SizeTrials::run(const PolicyChoice& policy, std::size_t memory, std::size_t seed,
                           std::size_t tenths) const {
  RunOutcome sum;
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    const RunOutcome one = run_join(
        jobs[at], {&policy, memory, spec.partitions, spec.join.seed + seed * jobs.size() + at, tenths},
        context);
    sum.results += one.results;
    add_tenths(sum.of_all, one.of_all);
    sum.mean_memory += one.mean_memory;
    sum.wrong_results += one.wrong_results;
    sum.false_unmatched += one.false_unmatched;
    sum.unknown += one.unknown;
    sum.footprint = std::max(sum.footprint, one.footprint);
  }
  return sum;
}

std::optional<std::size_t> SizeTrials::footprint_of(const PolicyChoice& policy, std::size_t memory) const {
  if (!rules().knows_bytes()) return std::nullopt;
  std::size_t most = 0;
  for (std::size_t seed = 0; seed < seeds(); ++seed)
    most = std::max(most, run(policy, memory, seed).footprint);
  return scaled(most);
}

// A budget must hold the policy's statistics too, which may themselves grow a little with it.
std::size_t SizeTrials::enough_for(const PolicyChoice& policy) const {
  if (rules().limit_on != LimitOn::Footprint) return enough;
  return 2 * std::max(enough, in_grains(footprint_of(policy, kUnlimited).value_or(0) * spec.partitions));
}

Bisection SizeTrials::bisect(std::size_t least, std::size_t most,
                             const std::function<bool(std::size_t)>& passes) const {
  while (least < most && has_time()) {
    const std::size_t middle = least + (most - least) / 2;
    if (passes(middle)) {
      most = middle;
    } else {
      least = middle + 1;
    }
  }
  return {least, most};
}

bool sizing_has_time(const offline::StopRule& stop, Context& context) {
  if (!stop.is_overdue()) return true;
  context.note(
      message("`time-limit` cut the sizing short: each size reaches its recall, but a smaller one may too"));
  return false;
}

}  // namespace spillway
