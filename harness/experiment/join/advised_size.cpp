#include <algorithm>

#include <spillway/harness/experiment/join/size_trials.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

double results_to_keep(std::span<const JoinJob> jobs, double target) {
  double all = 0;
  double kept = 0;
  for (const JoinJob& job : jobs) {
    all += static_cast<double>(job.exact.results_of_all);
    kept += static_cast<double>(job.exact.kept_of_all);
  }
  return results_for(target, results_for(target, all) <= kept ? all : kept);
}

// The memory that a user gets by typing in what is printed for this one.
std::size_t as_printed(std::size_t memory, const JoinRules& rules) {
  if (!rules.knows_bytes()) return memory;
  const std::size_t each = rules.limits_bytes() ? 1 : rules.row_bytes;
  return rounded(round_up_bytes(static_cast<double>(memory * each))) / each;
}

struct SeedTrial {
  std::size_t memory;
  RunOutcome first;  // with the greatest footprint of them all
  std::size_t seeds;
};

// Nothing unless every seed tried makes enough, by a margin that leaves about one more in a thousand short.
std::optional<SeedTrial> try_seeds(const SizeTrials& trials, const PolicyChoice& policy, std::size_t memory,
                                   double needed, bool sheds_nothing) {
  constexpr std::size_t kEventsToSpend = 1'000'000;
  const std::size_t most_seeds = std::clamp<std::size_t>(kEventsToSpend / (trials.events + 1), 8, 256);
  const std::size_t seeds_to_tell = std::max<std::size_t>(3, most_seeds / 8);
  SeedTrial trial{memory, trials.run(policy, memory, 0), 1};
  Moments results;
  bool are_alike = true;
  for (RunOutcome run = trial.first;; run = trials.run(policy, memory, trial.seeds++)) {
    const auto made = static_cast<double>(results_in(run.of_all));
    if (made < needed) return std::nullopt;
    results.add(made);
    trial.first.footprint = std::max(trial.first.footprint, run.footprint);
    are_alike = are_alike && run.of_all == trial.first.of_all && run.mean_memory == trial.first.mean_memory;
    if (trial.seeds == most_seeds || (are_alike && (trial.seeds == seeds_to_tell || sheds_nothing))) break;
    if (trial.seeds >= seeds_to_tell && !sheds_nothing && !trials.has_time()) return std::nullopt;
  }
  // Close above Student's one-sided 99.9% prediction limit, from eight seeds up.
  const double deviations = 3.1 + 16 / static_cast<double>(trial.seeds);
  return results.mean() - deviations * results.deviation() >= needed ? std::optional(trial) : std::nullopt;
}

// Doubles the margin until it holds, and then halves the doubt down to half a percent.
std::optional<SeedTrial> least_for_any_seed(const SizeTrials& trials, const PolicyChoice& policy,
                                            std::size_t least, std::size_t enough, double needed) {
  const auto attempt = [&](std::size_t memory) {
    return try_seeds(trials, policy, trials.scale > 1 ? memory : as_printed(memory, trials.rules()), needed,
                     memory >= enough);
  };
  const std::size_t step = std::max<std::size_t>(least / 200, 1);
  std::size_t failed = least;
  std::size_t size = least;
  std::optional<SeedTrial> best = attempt(size);
  for (std::size_t margin = step; !best && size < enough; margin *= 2) {
    failed = size;
    size = trials.has_time() ? std::min(least + margin, enough) : enough;
    best = attempt(size);
  }
  while (best && size - failed > step && trials.has_time()) {
    const std::size_t middle = std::midpoint(failed, size);
    const std::optional<SeedTrial> trial = attempt(middle);
    (trial ? size : failed) = middle;
    if (trial) best = trial;
  }
  return best;
}

void hold_out_second_half(const SizeTrials& trials, const ByTenth& all, const PolicyChoice& policy,
                          std::size_t enough, double recall, Advice& advice) {
  if (results_in(all, kFirstHalf) == 0 || trials.stop.is_overdue()) return;
  const auto results_at = [&](std::size_t size) {
    return static_cast<double>(results_in(trials.run(policy, size * trials.grain, 0, kFirstHalf).of_all));
  };
  const double needed =
      std::min(results_for(recall, static_cast<double>(results_in(all, kFirstHalf))), results_at(enough));
  const std::size_t memory =
      trials.grain *
      trials.bisect(0, enough, [&](std::size_t size) { return results_at(size) >= needed; }).most;
  advice.first_half_memory = trials.scaled(memory);
  advice.second_half = second_half(trials.run(policy, memory, 0).of_all, all);
}

}  // namespace

double recall_in_time(std::span<const JoinJob> jobs, double recall_of_all) {
  double kept = 0;
  for (const JoinJob& job : jobs) kept += static_cast<double>(job.exact.kept_of_all);
  const bool lost_none = std::ranges::all_of(
      jobs, [](const JoinJob& job) { return job.exact.kept_of_all == job.exact.results_of_all; });
  return lost_none || kept == 0 ? recall_of_all : results_to_keep(jobs, recall_of_all) / kept;
}

std::optional<Advice> advise_size(const SizeTrials& trials, const ByTenth& all, double target,
                                  const PolicyChoice& policy, std::size_t least,
                                  const PolicyChoice& of_first_half) {
  const double needed = results_to_keep(trials.jobs, target);
  const std::size_t enough = trials.enough_for(policy);
  const std::optional<SeedTrial> found =
      least_for_any_seed(trials, policy, least, enough * trials.grain, needed);
  if (!found) return std::nullopt;
  const RunOutcome& run = found->first;
  Advice advice{.target = target,
                .policy = policy.label,
                .memory = trials.scaled(found->memory),
                .recall = static_cast<double>(run.results) / trials.exact,
                .recall_of_all = share(results_in(run.of_all), results_in(all)).value_or(0),
                .wrong_results = trials.scaled(run.wrong_results) / trials.jobs.size(),
                .false_unmatched = trials.scaled(run.false_unmatched) / trials.jobs.size(),
                .unknown = trials.scaled(run.unknown) / trials.jobs.size(),
                .seeds = found->seeds,
                .worst_tenth = worst_tenth(run.of_all, all)};
  if (trials.rules().knows_bytes()) advice.footprint = trials.scaled(run.footprint);
  hold_out_second_half(trials, all, of_first_half, enough,
                       std::min(target, share(needed, results_in(all)).value_or(0)), advice);
  return advice;
}

}  // namespace spillway
