#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/closure/archive_optimum.hpp>
#include <spillway/harness/experiment/join/exact_stretches.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/experiment/join/late_rows.hpp>
#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {
namespace {

std::vector<Attributes> attributes_of(const JoinJob& job) {
  std::vector<Attributes> attributes(job.trace.events.size());
  const std::span<const double> weights = job.trace.numbers(role::kWeight);
  const std::span<const double> completeness = job.trace.numbers(role::kCompleteness);
  for (std::size_t at = 0; at < weights.size(); ++at)
    attributes[at].weight = role::kWeight.rule.allows(weights[at]) ? weights[at] : 1;
  for (std::size_t at = 0; at < completeness.size(); ++at) attributes[at].completeness = completeness[at];
  const TraceColumn* classes = job.trace.column(role::kClass);
  for (std::size_t at = 0; classes != nullptr && at < attributes.size(); ++at)
    attributes[at].class_hash = classes->names.hash(classes->ids[at]);
  if (const RoleSlot size = job.trace.roles.size_slot()) {
    for (std::size_t at = 0; at < attributes.size(); ++at)
      attributes[at].size = whole_bytes(job.trace.columns[*size].numbers[at]);
  }
  // Each file has its own rows waiting.
  PerStream<std::size_t> waiting{};
  const bool is_one_file = job.trace.roles.slot(role::kSide).has_value();
  for (std::size_t at = 0; at < job.trace.waiting_bytes.size(); ++at) {
    waiting[is_one_file ? 0 : stream_in(job.trace.events[at].side)] = job.trace.waiting_bytes[at];
    attributes[at].waiting_bytes = std::reduce(waiting.begin(), waiting.end());
  }
  return attributes;
}

// A side whose weight does not count is given the heaviest, which is never the smaller.
std::vector<double> counted_weights_of(const JoinJob& job) {
  const std::optional<Side> weightless = job.trace.roles.weightless;
  std::vector<double> weights(job.attributes.size());
  double heaviest = 0;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    if (job.trace.events[at].side != weightless)
      heaviest = std::max(heaviest, weights[at] = job.attributes[at].weight);
  }
  for (std::size_t at = 0; at < weights.size(); ++at) {
    if (job.trace.events[at].side == weightless) weights[at] = heaviest;
  }
  return weights;
}

std::vector<std::size_t> costs_of(const JoinJob& job) {
  const std::size_t tables = job.rules.limit_on == LimitOn::Footprint ? kBytesPerTuple : 0;
  std::vector<std::size_t> costs(job.trace.events.size(), tables + job.rules.row_bytes);
  for (std::size_t at = 0; job.rules.row_bytes == 0 && at < costs.size(); ++at)
    costs[at] += job.attributes[at].size;
  return costs;
}

// Of the events that count. Those of one time stay together.
void cut_into_tenths(JoinJob& job) {
  const auto counted = std::span(job.trace.events).subspan(job.events_before(job.counted_from));
  job.tenth_starts.fill(job.counted_from);
  for (std::size_t tenth = 1; tenth < kTenths && !counted.empty(); ++tenth)
    job.tenth_starts[tenth] = counted[counted.size() * tenth / kTenths].time;
}

void find_exact(JoinJob& job, bool has_weights, bool has_completeness, const Context& context) {
  if (const std::optional<ExactJoin> counted = count_exact_in_stretches(job, context)) {
    job.exact = *counted;
    return;
  }
  const Trace& trace = job.trace;
  constexpr std::uint64_t kPairsWorthATree = 32;  // for each event
  // An aggregate visits each pair in any case.
  if ((has_weights || has_completeness) && !job.query && trace.events.size() <= offline::kMaxEvents &&
      run_exact_join(job, context).results / kPairsWorthATree > trace.events.size()) {
    if (has_weights)
      job.importance_of.emplace(trace.events, job.interval, job.counted_from, job.counted_weights,
                                offline::PairWorth::Smaller);
    if (has_completeness)
      job.completeness_of.emplace(trace.events, job.interval, job.counted_from,
                                  trace.numbers(role::kCompleteness), offline::PairWorth::Mean);
  }
  ExactRecord record;
  const RunOutcome exact = run_exact_join(job, context, {.worth = true, .record = &record});
  job.exact = {.results = exact.results,
               .peak_memory = exact.peak_memory,
               .mean_memory = exact.mean_memory,
               .peak_tuples = exact.peak_tuples,
               .footprint = exact.footprint,
               .unmatched = exact.unmatched};
  if (has_weights) job.exact.importance = exact.importance;
  if (has_completeness) job.exact.complete_results = exact.complete_results;
  job.first_partners = std::move(record.first_partners);
  job.is_unmatched = std::move(record.is_unmatched);
  job.cells = std::move(record.cells);
}

// With no memory and a step for each event, only those that have no partner are complete.
void count_partnered(JoinJob& job) {
  if (job.trace.events.size() > offline::kMaxEvents)
    refuse("`objective` archive takes fewer than 2^32 events; use `sample-keys`");
  const offline::Problem problem =
      offline::make_problem(job.trace.events, job.interval, StepRule::Tuple, job.counted_from, {},
                            offline::PairWorth::Smaller, {job.rules.match});
  job.exact.alone = offline::replay_archive(problem, offline::empty_schedule(problem), {});
  job.exact.partnered = job.trace.events.size() - job.exact.alone;
}

}  // namespace

void require_countable(const JoinCounts& counts) {
  if (counts.results > INT64_MAX)
    refuse(
        "the join has 2^63 results or more, which is too many to count; narrow `window` or `between`, or add "
        "to the `key`");
}

Trace obtain_trace(const JoinSpec& spec, Context& context, const TableWatcher& watcher) {
  check_policy_names(spec);
  Trace trace = spec.workload ? generate_trace(*spec.workload, spec.seed, spec.trace, context)
                              : load_trace(spec.trace, context, watcher);
  if (spec.cadence) derive_completeness(trace, *spec.cadence, spec.quality_window, context);
  return trace;
}

JoinJob make_job(Trace loaded, const JoinSpec& spec, Context& context) {
  JoinJob job{.trace = std::move(loaded),
              .interval = {},
              .step = spec.step,
              .split = spec.split,
              .objective = spec.objective,
              .rules = spec.rules,
              .query = spec.query,
              .registry = spec.registry};
  const Trace& trace = job.trace;
  job.interval = spec.window.on(trace.axis);
  job.links = spec.window.links_on(trace.axis);
  const auto [has_weights, has_completeness] = attributes_in(spec);
  job.policies = choose_policies(spec, trace.axis);
  if (spec.warm_up && !trace.events.empty()) {
    job.counted_from = after(trace.events.front().time,
                             static_cast<Age>(trace.axis.ticks(*spec.warm_up, TimeAxis::Round::Up)));
  }

  if (job.query) job.windows = windows_on(trace.axis, job.query->spec.windows, job.query->zone);
  if (has_weights || has_completeness || spec.trace.has(role::kClass) || trace.roles.size_slot() ||
      !trace.waiting_bytes.empty())
    job.attributes = attributes_of(job);
  if (has_weights) job.counted_weights = counted_weights_of(job);
  if (job.rules.limits_bytes()) job.costs = costs_of(job);

  context.begin("running the exact join", 1);
  cut_into_tenths(job);
  find_exact(job, has_weights, has_completeness, context);
  count_late_results(job, context);
  if (job.objective == Objective::Archive) count_partnered(job);

  job.memories = sizes_in_tuples(spec.memories, job.exact.peak_of(job.rules));
  if (std::ranges::any_of(job.policies,
                          [](const PolicyChoice& policy) { return policy.entry->info.sees_future; })) {
    for (const TraceEvent& event : trace.events) job.future.add(trace.keys.hash(event.key), event.side);
  }
  return job;
}

JoinJob prepare_join(const JoinSpec& spec, Context& context, const TableWatcher& watcher) {
  JoinJob job = make_job(obtain_trace(spec, context, watcher), spec, context);
  if (job.exact.results == 0) explain_no_results(job, context);
  return job;
}

}  // namespace spillway
