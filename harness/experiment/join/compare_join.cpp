#include <algorithm>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/join/compare_join.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

// One seed's, on a trace whose counts stand for `scale` times as many.
Scores score_outcome(const RunOutcome& outcome, const JoinJob& job, double scale) {
  const ExactJoin& exact = job.exact;
  Scores scores;
  score_rules(job, outcome, scale, scores);
  scores.set("results", static_cast<double>(outcome.results) * scale);
  scores.set("recall", share(outcome.results, exact.results));
  scores.set("recall_of_all", share(results_in(outcome.of_all), exact.results_of_all));
  if (!job.links) scores.set("archive", static_cast<double>(outcome.archive) * scale);
  if (exact.partnered)
    scores.set("archive_share",
               share(outcome.archive - std::min(outcome.archive, exact.alone), *exact.partnered));
  scores.set("mean_memory", outcome.mean_memory * scale);
  scores.set("ns_per_event", outcome.ns_per_event);
  if (exact.importance) scores.set("importance", outcome.importance * scale);
  if (exact.complete_results) scores.set("integrity", share(outcome.complete_results, exact.results));
  return scores;
}

// One policy at one size, while its seeds or samples come in.
struct RunTotals {
  Scores seeds{};
  Moments complete_results{};
  Moments of_all{};
  std::uint64_t peak_memory = 0;
  std::uint64_t statistics_bytes = 0;
  std::uint64_t footprint = 0;
  bool fits = true;
  std::optional<WorstCell> worst_cell{};
  std::uint64_t most_results = 0;  // of any seed
  std::uint64_t most_complete = 0;

  // Samples differ in size, so a share is that of the means, and only its spread is that of their own shares.
  [[nodiscard]] Scores against(const ExactJoin& exact, const Bound& optimum) const {
    Scores scores = seeds;
    const auto set_share = [&](MeasureName name, double part, double spread, double whole) {
      scores.set(name, share(part, whole), share(spread, whole).value_or(0));
    };
    const auto all = static_cast<double>(exact.results);
    const double results = seeds["results"].value_or(0);
    scores.set("recall", share(results, all), seeds.spread("recall"));
    scores.set("recall_of_all", share(of_all.mean(), exact.results_of_all), seeds.spread("recall_of_all"));
    set_share("of_optimum", results, seeds.spread("recall") * all, optimum.results.upper);
    scores.set("peak_memory", peak_memory);
    scores.set("statistics_bytes", statistics_bytes);
    if (seeds["footprint_bytes"]) scores.set("footprint_bytes", footprint);
    if (exact.importance) {
      const double importance = seeds["importance"].value_or(0);
      set_share("importance_share", importance, seeds.spread("importance"), *exact.importance);
      set_share("importance_of_optimum", importance, 0, optimum.importance.value_or(Range{}).upper);
    }
    if (exact.complete_results) {
      scores.set("integrity", share(complete_results.mean(), all), seeds.spread("integrity"));
      set_share("integrity_of_optimum", complete_results.mean(), 0,
                optimum.complete_results.value_or(Range{}).upper);
    }
    if (exact.partnered)
      set_share("archive_of_optimum", seeds["archive"].value_or(0), seeds.spread("archive"),
                optimum.archive.value_or(Range{}).upper);
    if (!fits) scores.clear_values();
    return scores;
  }
};

// Runs every policy at every size of the job, which stand for `memories`. Totals go by policy, then by size.
void add_runs(const JoinJob& job, const RunSetup& first, std::size_t seeds,
              std::span<const std::size_t> memories, std::span<RunTotals> totals, Context& context) {
  const double scale = 1 / job.trace.sample.share;
  std::vector<RunOutcome> outcomes(totals.size() * seeds);
  context.begin("running the policies", outcomes.size());
  const LastPartners last_partners(job);
  const auto size_of = [&](std::size_t at) { return at / seeds % memories.size(); };
  const auto run = [&](std::size_t at) {
    const RunSetup setup{&job.policies[at / seeds / memories.size()], job.memories[size_of(at)],
                         first.partitions, first.seed + at % seeds};
    outcomes[at] =
        run_join(job, setup, context, {.archive = job.links ? nullptr : &last_partners, .worth = true});
    context.advance();
  };
  for_each_in_parallel(outcomes.size(), run);

  for (std::size_t at = 0; at < outcomes.size(); ++at) {
    const RunOutcome& outcome = outcomes[at];
    RunTotals& total = totals[at / seeds];
    total.seeds.add_seed(score_outcome(outcome, job, scale));
    total.fits = total.fits && outcome.fits;
    total.most_results = std::max(total.most_results, outcome.results);
    total.most_complete = std::max(total.most_complete, outcome.archive);
    total.footprint = std::max(total.footprint, rounded(static_cast<double>(outcome.footprint) * scale));
    const auto badness = [](const std::optional<WorstCell>& cell) {
      return cell ? cell->relative_error.value_or(0) : -1;
    };
    if (badness(outcome.cells.worst) > badness(total.worst_cell)) total.worst_cell = outcome.cells.worst;
    total.of_all.add(static_cast<double>(results_in(outcome.of_all)) * scale);
    total.complete_results.add(outcome.complete_results * scale);
    total.statistics_bytes =
        std::max(total.statistics_bytes, rounded(static_cast<double>(outcome.statistics_bytes) * scale));
    total.peak_memory =
        std::max(total.peak_memory, rounded(static_cast<double>(outcome.peak_memory) * scale));
    // Rounding a sample's memory up must not show a policy above its limit.
    if (scale > 1 && outcome.peak_memory <= job.memories[size_of(at)])
      total.peak_memory = std::min(total.peak_memory, memories[size_of(at)]);
  }
}

// Returns how many of the jobs there was time for.
std::size_t run_samples(std::span<JoinJob> jobs, const CompareSpec& spec,
                        std::span<const std::size_t> memories, std::span<RunTotals> totals,
                        Context& context) {
  constexpr std::size_t kFewestSamples = 2;  // that have a spread
  const KeySample& sample = spec.join.trace.sample;
  // Under a time limit the runs get a third of what is left, if searches follow them.
  const bool has_searches = spec.finds_bounds || !spec.target_recalls.empty();
  const offline::StopRule stop = spec.bound.stop.with_share(has_searches ? 1.0 / 3 : 1);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    if (at >= kFewestSamples && stop.is_overdue()) return at;
    JoinJob& job = jobs[at];
    job.memories.assign(memories.begin(), memories.end());
    for (std::size_t& memory : job.memories) memory = rounded(static_cast<double>(memory) * sample.share);
    // Each sample has a seed of its own.
    add_runs(job, {.partitions = spec.partitions, .seed = spec.join.seed + at},
             sample.is_partial() ? 1 : spec.seeds, memories, totals, context);
  }
  return jobs.size();
}

// None unless every sample has one at every size.
std::vector<Bound> mean_bounds(std::span<const std::vector<Bound>> by_sample,
                               std::span<const std::size_t> memories, double scale) {
  std::vector<Bound> means;
  for (std::size_t at = 0; at < memories.size(); ++at) {
    std::vector<Bound> found;
    for (const std::vector<Bound>& bounds : by_sample) {
      if (bounds.size() < memories.size()) return {};
      found.push_back(bounds[at]);
    }
    means.push_back(scaled_mean(found, memories[at], scale));
  }
  return means;
}

// Where a gain needs several tuples, a policy may beat the schedule that the prices gave. Its run is a
// schedule too.
void raise_lower_ends(Comparison& comparison, std::span<const PolicyChoice> policies,
                      std::span<const RunTotals> totals) {
  const std::size_t sizes = comparison.memories.size();
  for (std::size_t at = 0; at < totals.size(); ++at) {
    const auto bound = std::ranges::find(comparison.bounds, comparison.memories[at % sizes], &Bound::memory);
    if (bound == comparison.bounds.end() || !totals[at].fits || policies[at / sizes].entry == &exact_join())
      continue;
    const auto raise = [](Range& range, std::uint64_t made) {
      range.lower = std::max(range.lower, offline::at_most(made));
    };
    if (comparison.join.links) raise(bound->results, totals[at].most_results);
    if (std::optional<Range>& archive = bound->archive) raise(*archive, totals[at].most_complete);
  }
}

[[gnu::cold]] void list_scored_runs(Comparison& total, std::span<const PolicyChoice> policies,
                                    std::span<const RunTotals> totals, bool is_one_run) {
  for (const PolicyChoice& policy : policies) {
    for (const std::size_t memory : total.memories) {
      const Bound* bound = total.bound_at(memory);
      const RunTotals& run = totals[total.runs.size()];
      total.runs.push_back({policy.label, policy.entry->info.sees_future, memory,
                            run.against(total.join.exact, bound != nullptr ? *bound : Bound{}), run.fits,
                            run.fits ? run.worst_cell : std::nullopt});
      if (run.fits && is_one_run) total.runs.back().results = run.most_results;
    }
  }
}

}  // namespace

const Bound* Comparison::bound_at(std::size_t memory) const {
  const auto found = std::ranges::find(bounds, memory, &Bound::memory);
  return found == bounds.end() ? nullptr : &*found;
}

Comparison compare_join(const CompareSpec& spec, Context& context) {
  const KeySample& sample = spec.join.trace.sample;
  std::vector<JoinJob> jobs = sample.is_partial() ? sample_jobs(spec.join, context) : std::vector<JoinJob>();
  if (!sample.is_partial()) jobs.push_back(prepare_join(spec.join, context));
  const JoinJob& first = jobs.front();
  Comparison total =
      sample.is_partial() ? estimate_exact(jobs, spec) : Comparison{first.summary(), spec, first.memories};
  if (sample.is_partial() && total.join.exact.results == 0) explain_no_results(first, context);

  std::vector<RunTotals> totals(first.policies.size() * total.memories.size());
  std::vector<std::vector<Bound>> bounds;
  std::vector<OptimumSolver> solvers;
  const std::size_t samples_run = run_samples(jobs, spec, total.memories, totals, context);
  if (samples_run < jobs.size()) {
    context.note(
        message("`time-limit` left time for {} of the {} samples of the keys", samples_run, jobs.size()));
    while (jobs.size() > samples_run) jobs.pop_back();
    Comparison fewer = estimate_exact(jobs, spec);
    fewer.memories = total.memories;
    total = std::move(fewer);
  }
  // Under a time limit the samples get equal parts of what the runs have left, and sizing as much as them
  // all.
  const std::size_t parts = spec.target_recalls.empty() ? jobs.size() : 2 * jobs.size();
  for (const JoinJob& job : std::span(jobs).first(spec.finds_bounds ? jobs.size() : 0)) {
    const double share = 1 / static_cast<double>(parts - bounds.size());
    bounds.push_back(
        solvers.emplace_back(job, spec.bound, spec.partitions, context).at_each(job.memories, share));
    if (spec.target_recalls.empty()) solvers.clear();  // they are large, and only sizing needs them again
  }
  if (spec.finds_bounds)
    total.bounds =
        sample.is_partial() ? mean_bounds(bounds, total.memories, 1 / sample.share) : bounds.front();

  if (!sample.is_partial()) raise_lower_ends(total, first.policies, totals);
  list_scored_runs(total, first.policies, totals, spec.seeds == 1 && !sample.is_partial());
  note_if_default_was_beaten(total, first.policies, context);
  total.sizing = size_memory(jobs, solvers, 1 / sample.share, spec, context);
  add_advice(total, jobs, context);
  if (total.sampling) warn_of_weak_samples(total, *total.sampling, first.trace.hottest_key_events, context);
  return total;
}

}  // namespace spillway
