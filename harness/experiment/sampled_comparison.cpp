#include <algorithm>
#include <cmath>

#include <spillway/harness/experiment/no_results.hpp>
#include <spillway/harness/experiment/sampled_comparison.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

Trace one_sample(const Trace& all, std::size_t sample) {
  Trace part{
      .events = {}, .keys = {}, .axis = all.axis, .counts = all.counts, .numbers = {}, .sample = all.sample};
  part.numbers.resize(all.numbers.size());
  for (std::size_t at = 0; at < all.events.size(); ++at) {
    const auto& [time, key, side] = all.events[at];
    const std::uint64_t hash = all.keys.hash(key);
    if (!all.sample.keeps(hash, sample)) continue;
    part.events.push_back({time, part.keys.intern(all.keys.text(key), hash), side});
    if (!all.classes.empty()) part.classes.push_back(all.classes[at]);
    for (std::size_t column = 0; column < all.numbers.size(); ++column)
      part.numbers[column].push_back(all.numbers[column][at]);
  }
  return part;
}

// What the samples say of the exact join, and the sizes that follow from that.
Comparison estimate_exact(std::span<const JoinJob> jobs, const JoinSpec& join, const CompareSpec& spec) {
  const KeySample& sample = join.trace.sample;
  Sampling sampling{sample.share, sample.samples};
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
  Comparison total{jobs[0].summary(), spec, {}};
  total.join.exact = {rounded(sampling.exact_results.mean()), rounded(sampling.exact_peak.mean()),
                      mean_memory.mean()};
  if (importance.count() > 0) total.join.exact.importance = importance.mean();
  if (complete_results.count() > 0) total.join.exact.complete_results = complete_results.mean();
  total.memories = sizes_in_tuples(join.memories, total.join.exact.peak_memory);
  total.sampling = sampling;
  return total;
}

void add_bounds(std::span<const std::vector<Bound>> by_sample, double share, Comparison& total) {
  const auto is_complete = [&](const std::vector<Bound>& bounds) {
    return bounds.size() == total.memories.size();
  };
  if (by_sample.empty() || !std::ranges::all_of(by_sample, is_complete)) return;
  for (std::size_t at = 0; at < total.memories.size(); ++at) {
    std::vector<Bound> found;
    for (const std::vector<Bound>& bounds : by_sample) found.push_back(bounds[at]);
    total.bounds.push_back(scaled_mean(found, total.memories[at], 1 / share));
  }
}

void warn_of_weak_samples(const Comparison& total, const Sampling& sampling, std::uint64_t hottest_key_events,
                          Console& console) {
  constexpr double kMostFromOneKey = 0.1;
  constexpr double kMostSpread = 0.1;
  constexpr double kLeastTuples = 20;
  const auto events = static_cast<double>(total.join.input.events);
  if (static_cast<double>(hottest_key_events) > kMostFromOneKey * sampling.share * events) {
    console.warn(fmt::format(
        "a few hot keys make these estimates unreliable: one key has about {:.2g}% of all events, and a "
        "sample holds all of it or none; raise --sample-keys",
        100 * static_cast<double>(hottest_key_events) / events));
  }
  if (sampling.exact_results.deviation() > kMostSpread * sampling.exact_results.mean()) {
    console.warn(fmt::format(
        "the estimates are unreliable: the samples' exact results differ by {:.0f}%, from hot keys or too "
        "few keys; raise --sample-keys",
        100 * sampling.exact_results.deviation() / sampling.exact_results.mean()));
  }
  for (const std::size_t memory : total.memories) {
    if (memory == 0 || static_cast<double>(memory) * sampling.share >= kLeastTuples) continue;
    console.warn(fmt::format(
        "memory {} is only {:.2g} tuples in a sample, too few to estimate well; raise --sample-keys",
        with_commas(memory), static_cast<double>(memory) * sampling.share));
  }
}

}  // namespace

Comparison compare_on_samples(const JoinSpec& join, const CompareSpec& spec, Console& console) {
  const KeySample& sample = join.trace.sample;
  std::vector<JoinJob> jobs;
  std::uint64_t hottest_key_events = 0;
  {
    const Trace all = obtain_trace(join, console);
    if (all.events.empty())
      refuse("--sample-keys: the samples hold no events, since there are so few keys; keep a larger share");
    hottest_key_events = all.hottest_key_events;
    Console silent;  // one empty sample says nothing of the whole join
    for (std::size_t at = 0; at < sample.samples; ++at)
      jobs.push_back(make_job(one_sample(all, at), join, silent));
  }
  Comparison total = estimate_exact(jobs, join, spec);
  if (total.join.exact.results == 0) explain_no_results(jobs[0], console);

  std::vector<std::vector<Bound>> bounds;
  std::vector<Bounder> bounders;
  CompareSpec once = spec;
  once.seeds = 1;
  for (JoinJob& job : jobs) {
    job.memories.clear();
    for (const std::size_t memory : total.memories)
      job.memories.push_back(rounded(static_cast<double>(memory) * sample.share));
    add_runs(job, once, 1 / sample.share, total, console);
    if (spec.finds_bounds)
      bounds.push_back(
          bounders.emplace_back(job, spec.bound, spec.partitions, console).at_each(job.memories));
    if (spec.target_recalls.empty()) bounders.clear();  // they are large, and only sizing needs them again
    ++once.seed;
  }
  add_bounds(bounds, sample.share, total);
  total.sizing = size_memory(jobs, bounders, 1 / sample.share, spec, console);
  if (total.sampling) warn_of_weak_samples(total, *total.sampling, hottest_key_events, console);
  return total;
}

}  // namespace spillway
