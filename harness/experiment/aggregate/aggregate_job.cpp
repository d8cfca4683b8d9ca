#include <algorithm>
#include <tuple>

#include <spillway/harness/experiment/aggregate/aggregate_job.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/load_trace.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {
namespace {

// Every run holds a set of answers, and sliding windows can make many more of them than there are tuples.
void require_room_for_answers(const Query& query) {
  const Windows& windows = query.windows;
  const double most =
      windows.slides() ? static_cast<double>(windows.over()) / static_cast<double>(windows.every()) : 1;
  std::vector<std::optional<Time>> last_times;
  double answers = 0;
  for (const Reading& reading : query.readings.tuples) {
    std::optional<Time>& last = grown_to(last_times, reading.group);
    if (!last) {
      answers += most;
    } else if (!windows.is_unbounded()) {
      answers += std::min(
          most, static_cast<double>(elapsed(*last, reading.time)) / static_cast<double>(windows.every()));
    }
    last = reading.time;
  }
  const double bytes = answers * sizeof(Answer) * 2 * static_cast<double>(usable_threads() + 1);
  if (bytes > static_cast<double>(available_memory())) {
    refuse(
        "about {:.3g} answers would take {}, which is not free; lengthen `every`, or use fewer groups or "
        "`threads`",
        answers, format_bytes(bytes));
  }
}

void answer_exactly(Query& query) {
  require_room_for_answers(query);
  Aggregate aggregate(query.spec.function, query.windows);
  for (const Reading& reading : query.readings.tuples) {
    aggregate.advance(reading.time, query.exact);
    aggregate.add(reading);
  }
  aggregate.finish(query.exact);
  sort_answers(query.exact);
}

void account_for_rows(const Query& query, Context& context) {
  const Readings& readings = query.readings;
  const std::string whose = query.spec.name.empty() ? "" : "query " + in_quotes(query.spec.name) + ": ";
  if (readings.empty_label > 0)
    context.note(whose + "skipped " + count_of(readings.empty_label, "row") +
                 " with an empty group or source");
  if (readings.empty_value > 0)
    context.note(whose + "skipped " + count_of(readings.empty_value, "row") + " with no value");
  if (readings.filled > 0) context.note(whose + "filled in " + count_of(readings.filled, "missing reading"));
  if (!readings.tuples.empty()) return;
  if (readings.empty_value > 0) {
    refuse("{}column {} has no value in any row that is left; name another with {}", whose,
           in_quotes(query.spec.value.columns[0]), query.spec.value.named_by);
  }
  if (readings.empty_label > 0)
    refuse("{}every row has an empty group or source; name other columns, or leave them out", whose);
  refuse("{}no row meets its where; check the conditions' values, in which case matters", whose);
}

}  // namespace

std::unique_ptr<BatchAggregate> AggregateJob::make_aggregate(const Query& query, const SamplerChoice& policy,
                                                             double rate, std::uint64_t seed) const {
  return policy.entry->make(
      {rate, seed, query.spec.function, query.windows, spec.quality.scale, policy.parameters});
}

void sort_answers(std::vector<Answer>& answers) {
  const auto is_before = [](const Answer& a, const Answer& b) {
    return std::tie(a.window, a.group) < std::tie(b.window, b.group);
  };
  if (!std::ranges::is_sorted(answers, is_before)) std::ranges::stable_sort(answers, is_before);
}

AggregateJob prepare_aggregate(const AggregateSpec& spec, Context& context) {
  check_policy_names(spec);
  AggregateJob job{spec, roles_of(spec), nullptr};
  job.trace = std::make_unique<Trace>(load_trace(job.roles.trace, context));
  const Trace& trace = *job.trace;
  if (trace.axis.is_whole && spec.trace.read.calendar.zone != absl::UTCTimeZone())
    context.note(message(
        "`zone` does not move the windows, since the times are taken as plain numbers; for Unix times, write "
        "`every` with a unit, as in 1d"));
  job.policies = choose_samplers(spec, trace.axis);

  context.begin("finding the exact answers", spec.queries.size());
  for (std::size_t at = 0; at < spec.queries.size(); ++at) {
    const QuerySpec& asked = spec.queries[at];
    Query query{asked, windows_on(trace.axis, asked.every, asked.over, spec.trace.read.calendar.zone),
                readings_of(trace, spec, job.roles, at)};
    if (const RoleSlot group = job.roles.queries[at].group) query.group_names = &trace.columns[*group].names;
    account_for_rows(query, context);
    answer_exactly(query);
    if (spec.quality.is_given()) {
      QualityMoments moments(spec.quality.scale);
      for (const Quality& quality : query.readings.qualities) moments.add(quality);
      query.theta = moments.theta();
    }
    job.queries.push_back(std::move(query));
    context.advance();
  }
  return job;
}

}  // namespace spillway
