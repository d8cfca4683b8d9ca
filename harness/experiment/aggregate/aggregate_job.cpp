#include <algorithm>
#include <cmath>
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
  answers *= static_cast<double>(query.statistics.size());
  const double bytes = answers * sizeof(Answer) * 2 * static_cast<double>(usable_threads() + 1);
  if (bytes > static_cast<double>(available_memory())) {
    refuse(
        "about {:.3g} answers would take {}, which is not free; lengthen `every`, or use fewer groups or "
        "`threads`",
        answers, format_bytes(bytes));
  }
}

void answer_exactly(Query& query, const Context& context) {
  require_room_for_answers(query);
  Aggregate aggregate(query.statistics, query.windows);
  for (const Reading& reading : query.readings.tuples) {
    context.check();
    aggregate.advance(reading.time, query.exact);
    aggregate.add(reading);
  }
  aggregate.finish(query.exact);
  sort_answers(query.exact);
}

// A tuple that was filled in between two rows has no true value.
void answer_truly(Query& query, const Trace& trace, std::span<const std::size_t> truths) {
  Aggregate aggregate(query.statistics, query.windows);
  std::vector<double> cells(1 + truths.size());
  for (std::size_t at = 0; at < query.readings.tuples.size(); ++at) {
    const Reading& tuple = query.readings.tuples[at];
    const std::size_t row = query.readings.rows[at];
    if (trace.events[row].time != tuple.time) continue;
    cells[0] = tuple.prior_weight();
    for (std::uint32_t column = 0; column < truths.size(); ++column)
      cells[1 + column] =
          std::isnan(tuple.value_in(column)) ? NAN : trace.columns[truths[column]].numbers[row];
    aggregate.advance(tuple.time, query.truth);
    aggregate.add({.time = tuple.time, .group = tuple.group, .cells = cells.data()});
  }
  aggregate.finish(query.truth);
  sort_answers(query.truth);
  if (query.truth.empty())
    refuse("{} has no value in any row that is left; name another column", query.spec.truths[0].named_by);
}

// The lines through every reading are what such a sampler's own stand for.
void answer_by_time(Query& query, const AggregateJob& job, SamplerChoice policy) {
  policy.parameters = {{{"max-gap", 0}}, {{"tolerance", 0}}};
  const std::unique_ptr<BatchAggregate> aggregate = job.make_aggregate(query, policy, 1, 1);
  AggregateLog log;
  aggregate->push(query.readings.tuples, log);
  aggregate->finish(log);
  query.exact_by_time = std::move(log.answers);
  sort_answers(query.exact_by_time);
}

[[gnu::cold]] void account_for_rows(const Query& query, Context& context) {
  const Readings& readings = query.readings;
  const std::string whose = query.spec.name.empty() ? "" : "query " + in_quotes(query.spec.name) + ": ";
  if (readings.empty_label > 0)
    context.note(whose + "skipped " + count_of(readings.empty_label, "row") +
                 " with an empty group or source");
  if (readings.empty_value > 0)
    context.note(whose + "skipped " + count_of(readings.empty_value, "row") + " with no value");
  if (readings.filled > 0) context.note(whose + "filled in " + count_of(readings.filled, "missing reading"));
  for (std::uint32_t column = 0; column < query.spec.values.size(); ++column) {
    const auto has_value = [&](const Reading& tuple) { return !std::isnan(tuple.value_in(column)); };
    if ((readings.tuples.empty() && readings.empty_value == 0) ||
        std::ranges::any_of(readings.tuples, has_value))
      continue;
    refuse("{}column {} has no value in any row that is left; name another with {}", whose,
           in_quotes(query.spec.values[column].columns[0]), query.spec.values[column].named_by);
  }
  if (!readings.tuples.empty()) return;
  if (readings.empty_label > 0)
    refuse("{}every row has an empty group or source; name other columns, or leave them out", whose);
  refuse("{}no row meets its where; check the conditions' values, in which case matters", whose);
}

}  // namespace

std::unique_ptr<BatchAggregate> AggregateJob::make_aggregate(const Query& query, const SamplerChoice& policy,
                                                             double rate, std::uint64_t seed) const {
  SamplerSetup setup = setup_of(spec, query.spec, query.windows, rate, seed, policy.parameters);
  if (const KeyTable* names = query.group_names)
    setup.group_names = [names](std::uint32_t group) { return names->text(group); };
  return policy.entry->make(setup);
}

[[gnu::cold]] bool weights_by_time(const SamplerChoice& policy) {
  return policy.entry->info.name == "swinging-door" && policy.parameters.numbers.contains("tolerance");
}

[[gnu::cold]] std::string AggregateJob::name_of(std::size_t query, std::size_t statistic) const {
  const Query& own = queries[query];
  if (own.statistics.size() == 1) return own.spec.name;
  return own.spec.name + (own.spec.name.empty() ? "" : ": ") + own.spec.name_of(own.statistics[statistic]);
}

void sort_answers(std::vector<Answer>& answers) {
  const auto is_before = [](const Answer& a, const Answer& b) {
    return std::tie(a.window, a.group, a.statistic) < std::tie(b.window, b.group, b.statistic);
  };
  if (!std::ranges::is_sorted(answers, is_before)) std::ranges::stable_sort(answers, is_before);
}

AggregateJob prepare_aggregate(const AggregateSpec& asked_for, Context& context) {
  check_policy_names(asked_for);
  AggregateJob job{asked_for, roles_of(asked_for), nullptr};
  const AggregateSpec& spec = job.spec;
  const auto settle = [&](std::size_t /*source*/, const TableSchema& schema) {
    if (!schema.columns.empty()) settle_columns(job.spec, schema.columns);
  };
  job.trace = std::make_unique<Trace>(load_trace(job.roles.trace, context, {.open = settle}));
  const Trace& trace = *job.trace;
  if (trace.axis.is_whole && spec.trace.read.calendar.zone != absl::UTCTimeZone())
    context.note(message(
        "`zone` does not move the windows, since the times are taken as plain numbers; for Unix times, write "
        "`every` with a unit, as in 1d"));
  job.policies = choose_samplers(spec, trace.axis);

  context.begin("finding the exact answers", spec.queries.size());
  for (std::size_t at = 0; at < spec.queries.size(); ++at) {
    const QuerySpec& asked = spec.queries[at];
    Query query{asked, windows_on(trace.axis, asked.windows, spec.trace.read.calendar.zone),
                readings_of(trace, spec, job.roles, at)};
    if (const RoleSlot group = job.roles.queries[at].group) query.group_names = &trace.columns[*group].names;
    account_for_rows(query, context);
    query.statistics = asked.statistics();
    answer_exactly(query, context);
    if (!asked.truths.empty())
      answer_truly(query, trace, std::span(job.roles.queries[at].truths).first(asked.truths.size()));
    for (const SamplerChoice& policy : job.policies) {
      if (query.exact_by_time.empty() && weights_by_time(policy)) answer_by_time(query, job, policy);
    }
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
