#include <spillway/harness/experiment/join/compare_join.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

Trace one_sample(const Trace& all, std::size_t sample) {
  Trace part{.axis = all.axis,
             .counts = all.counts,
             .roles = all.roles,
             .columns = std::vector<TraceColumn>(all.columns.size()),
             .lateness = all.lateness,
             .most_behind = all.most_behind,
             .names = all.names,
             .sample = all.sample,
             .hottest_key_events = all.hottest_key_events};
  for (std::size_t at = 0; at < all.events.size(); ++at) {
    const auto& [time, key, side] = all.events[at];
    const std::uint64_t hash = all.keys.hash(key);
    if (!all.sample.keeps(hash, sample)) continue;
    part.events.push_back({time, part.keys.intern(all.keys.text(key)), side});
    for (std::size_t slot = 0; slot < all.columns.size(); ++slot) {
      const TraceColumn& from = all.columns[slot];
      TraceColumn& to = part.columns[slot];
      if (!from.numbers.empty()) to.numbers.push_back(from.numbers[at]);
      if (!from.ids.empty()) to.ids.push_back(to.names.intern(from.names.text(from.ids[at])));
    }
  }
  for (ArrivedRow row : all.arrivals) {
    if (!all.sample.keeps(all.keys.hash(row.key), sample)) continue;
    row.key = part.keys.intern(all.keys.text(row.key));
    part.arrivals.push_back(row);
  }
  return part;
}

}  // namespace

std::vector<JoinJob> sample_jobs(const JoinSpec& join, Context& context) {
  const Trace all = obtain_trace(join, context);
  if (all.events.empty())
    refuse("`sample-keys`: the samples hold no events, since there are so few keys; keep a larger share");
  std::vector<JoinJob> jobs;
  jobs.reserve(all.sample.samples);
  for (std::size_t at = 0; at < all.sample.samples; ++at)
    jobs.push_back(make_job(one_sample(all, at), join, context));
  return jobs;
}

Comparison estimate_exact(std::span<const JoinJob> jobs, const CompareSpec& spec) {
  const JoinSpec& join = spec.join;
  const KeySample& sample = join.trace.sample;
  Sampling sampling{sample.share, jobs.size()};
  Moments mean_memory;
  Moments importance;
  Moments complete_results;
  for (const JoinJob& job : jobs) {
    sampling.exact_results.add(static_cast<double>(job.exact.results) / sample.share);
    sampling.exact_peak.add(static_cast<double>(job.exact.peak_memory) / sample.share);
    mean_memory.add(job.exact.mean_memory / sample.share);
    if (job.exact.importance) importance.add(*job.exact.importance / sample.share);
    if (job.exact.complete_results) complete_results.add(*job.exact.complete_results / sample.share);
  }
  // Both the estimate and the sum over the samples must fit.
  double of_all = 0;
  for (const JoinJob& job : jobs) of_all += static_cast<double>(job.exact.results_of_all);
  of_all *= std::max(1 / (sample.share * static_cast<double>(jobs.size())), 1.0);
  require_countable({.results = static_cast<std::uint64_t>(std::min(of_all, 0x1p63))});
  Comparison total{jobs[0].summary(), spec, {}};
  total.join.exact = {rounded(sampling.exact_results.mean()), rounded(sampling.exact_peak.mean()),
                      mean_memory.mean()};
  const auto estimate = [&](auto field) {
    double sum = 0;
    for (const JoinJob& job : jobs) sum += static_cast<double>(job.exact.*field);
    return rounded(sum / static_cast<double>(jobs.size()) / sample.share);
  };
  total.join.exact.peak_tuples = estimate(&ExactJoin::peak_tuples);
  total.join.exact.footprint = estimate(&ExactJoin::footprint);
  total.join.exact.unmatched = estimate(&ExactJoin::unmatched);
  total.join.exact.results_of_all = estimate(&ExactJoin::results_of_all);
  total.join.exact.kept_of_all = estimate(&ExactJoin::kept_of_all);
  if (jobs.front().exact.partnered) {
    total.join.exact.alone = estimate(&ExactJoin::alone);
    double partnered = 0;
    for (const JoinJob& job : jobs) partnered += static_cast<double>(job.exact.partnered.value_or(0));
    total.join.exact.partnered = rounded(partnered / static_cast<double>(jobs.size()) / sample.share);
  }
  total.join.has_lateness = join.trace.lateness.has_value();
  if (total.join.input.late == 0)
    total.join.exact.results_of_all = total.join.exact.kept_of_all = total.join.exact.results;
  if (importance.count() > 0) total.join.exact.importance = importance.mean();
  if (complete_results.count() > 0) total.join.exact.complete_results = complete_results.mean();
  total.memories = sizes_in_tuples(join.memories, total.join.exact.peak_memory);
  total.sampling = sampling;
  return total;
}

void warn_of_weak_samples(const Comparison& total, const Sampling& sampling, std::uint64_t hottest_key_events,
                          Context& context) {
  constexpr double kMaxFromOneKey = 0.1;
  constexpr double kMaxSpread = 0.1;
  constexpr double kMinTuples = 20;
  const auto events = static_cast<double>(total.join.input.events);
  if (static_cast<double>(hottest_key_events) > kMaxFromOneKey * sampling.share * events) {
    context.warn(message(
        "a few hot keys make these estimates unreliable: one key has about {:.2g}% of all events, and a "
        "sample holds all of it or none; raise `sample-keys`",
        100 * static_cast<double>(hottest_key_events) / events));
  }
  if (sampling.exact_results.deviation() > kMaxSpread * sampling.exact_results.mean()) {
    context.warn(message(
        "the estimates are unreliable: the samples' exact results differ by {:.0f}%, from hot keys or too "
        "few keys; raise `sample-keys`",
        100 * sampling.exact_results.deviation() / sampling.exact_results.mean()));
  }
  const ExactJoin& exact = total.join.exact;
  for (const std::size_t memory : total.memories) {
    const double tuples = static_cast<double>(memory) * sampling.share *
                          share(exact.peak_tuples, exact.peak_memory).value_or(1);
    if (memory == 0 || tuples >= kMinTuples) continue;
    context.warn(
        message("memory {} is only {:.2g} tuples in a sample, too few to estimate well; raise `sample-keys`",
                with_commas(memory), tuples));
  }
}

}  // namespace spillway
