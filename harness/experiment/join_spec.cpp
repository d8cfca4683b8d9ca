#include <algorithm>

#include <spillway/harness/experiment/generated_trace.hpp>
#include <spillway/harness/experiment/join_spec.hpp>
#include <spillway/harness/experiment/no_results.hpp>
#include <spillway/harness/experiment/policy_choice.hpp>
#include <spillway/harness/experiment/run_join.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

std::vector<Attributes> attributes_of(const JoinJob& job) {
  std::vector<Attributes> attributes(job.trace.events.size());
  const std::span<const double> weights = job.weights();
  const std::span<const double> completeness = job.completeness();
  for (std::size_t at = 0; at < weights.size(); ++at) attributes[at].weight = weights[at];
  for (std::size_t at = 0; at < completeness.size(); ++at) attributes[at].completeness = completeness[at];
  for (std::size_t at = 0; at < job.trace.classes.size(); ++at)
    attributes[at].class_hash = job.trace.classes[at];
  return attributes;
}

Trace load_with_classes(const JoinSpec& spec, Console& console, const TraceWatcher& watcher) {
  if (spec.classes[Side::Left].columns.empty()) return load_trace(spec.trace, console, watcher);
  TraceSpec wanted = spec.trace;
  for (const Side side : kSides) wanted.columns[side].labels.push_back(spec.classes[side]);
  Trace trace = load_trace(wanted, console, watcher);
  for (const std::uint32_t id : trace.labels.back().ids)
    trace.classes.push_back(trace.labels.back().names.hash(id));
  trace.labels.pop_back();
  return trace;
}

}  // namespace

Interval WindowSpec::on(const TimeAxis& axis) const {
  using enum TimeAxis::Round;
  const Interval interval = is_open ? Interval{axis.ticks(lower, Down) + 1, axis.ticks(upper, Up) - 1}
                                    : Interval{axis.ticks(lower, Up), axis.ticks(upper, Down)};
  if (interval.lower > interval.upper) {
    refuse("--between holds no whole number, and the times are all whole; widen it");
  }
  return interval;
}

Trace obtain_trace(const JoinSpec& spec, Console& console, const TraceWatcher& watcher) {
  check_policy_names(spec);
  Trace trace = spec.workload ? generate_trace(*spec.workload, spec.seed, spec.trace)
                              : load_with_classes(spec, console, watcher);
  if (spec.cadence) trace.numbers.push_back(derive_completeness(trace, *spec.cadence, console));
  return trace;
}

JoinJob make_job(Trace loaded, const JoinSpec& spec, Console& console) {
  JoinJob job{.trace = std::move(loaded),
              .interval = {},
              .step = spec.step,
              .split = spec.split,
              .row_bytes = spec.row_bytes,
              .has_completeness = spec.has_completeness};
  const Trace& trace = job.trace;
  job.interval = spec.window.on(trace.axis);
  const bool has_weights = trace.numbers.size() > (spec.has_completeness ? 1U : 0U);
  job.policies = choose_policies(spec, trace.axis, {has_weights, spec.has_completeness});
  if (spec.warm_up && !trace.events.empty()) {
    job.counted_from = after(trace.events.front().time,
                             static_cast<Age>(trace.axis.ticks(*spec.warm_up, TimeAxis::Round::Up)));
  }

  console.begin("running the exact join", 1);
  const RunOutcome exact = run_exact_join(job);
  job.exact = {exact.results, exact.peak_memory, exact.mean_memory};
  if (has_weights || spec.has_completeness || !trace.classes.empty()) job.attributes = attributes_of(job);
  if (has_weights || spec.has_completeness) {
    const RunOutcome valued = run_exact_join(job, {.worth = true});
    if (has_weights) job.exact.importance = valued.importance;
    if (spec.has_completeness) job.exact.complete_results = valued.complete_results;
  }
  if (job.exact.results == 0) explain_no_results(job, console);
  job.memories = sizes_in_tuples(spec.memories, job.exact.peak_memory);
  if (std::ranges::any_of(job.policies,
                          [](const PolicyChoice& policy) { return policy.entry->info.sees_future; })) {
    for (const TraceEvent& event : trace.events) job.future.add(trace.keys.hash(event.key), event.side);
  }
  return job;
}

}  // namespace spillway
