#include <algorithm>

#include <spillway/harness/experiment/generated_trace.hpp>
#include <spillway/harness/experiment/join_spec.hpp>
#include <spillway/harness/experiment/no_results.hpp>
#include <spillway/harness/experiment/policy_choice.hpp>
#include <spillway/harness/experiment/run_join.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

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
  check_policy_names(spec.policies);
  return spec.workload ? generate_trace(*spec.workload, spec.seed, spec.trace)
                       : load_trace(spec.trace, console, watcher);
}

JoinJob make_job(Trace loaded, const JoinSpec& spec, Console& console) {
  JoinJob job{.trace = std::move(loaded),
              .interval = {},
              .step = spec.step,
              .split = spec.split,
              .row_bytes = spec.row_bytes};
  const Trace& trace = job.trace;
  job.interval = spec.window.on(trace.axis);
  const bool has_weights = !trace.numbers.empty();
  job.policies = choose_policies(spec.policies, trace.axis, has_weights);
  if (spec.warm_up && !trace.events.empty()) {
    job.counted_from = after(trace.events.front().time,
                             static_cast<Age>(trace.axis.ticks(*spec.warm_up, TimeAxis::Round::Up)));
  }

  console.begin("running the exact join", 1);
  const RunOutcome exact = run_exact_join(job);
  job.exact = {exact.results, exact.peak_memory, exact.mean_memory};
  for (const double weight : job.weights()) job.attributes.push_back({.weight = weight});
  if (has_weights) job.exact.importance = run_exact_join(job, {.importance = true}).importance;
  if (job.exact.results == 0) explain_no_results(job, console);
  job.memories = sizes_in_tuples(spec.memories, job.exact.peak_memory);
  if (std::ranges::any_of(job.policies,
                          [](const PolicyChoice& policy) { return policy.entry->info.sees_future; })) {
    for (const TraceEvent& event : trace.events) job.future.add(trace.keys.hash(event.key), event.side);
  }
  return job;
}

}  // namespace spillway
