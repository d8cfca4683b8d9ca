#include <algorithm>
#include <tuple>

#include <oneapi/tbb/task_arena.h>

#include <spillway/harness/experiment/aggregate_job.hpp>
#include <spillway/harness/experiment/policy_parameters.hpp>
#include <spillway/harness/input/zoned_windows.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const SamplerEntry& entry_for(const AggregateSpec& spec, const NamedOptions& named) {
  const SamplerEntry& entry = entry_named(spec.registry.samplers(), named);
  if (entry.info.needs_quality && !spec.quality.is_given()) {
    refuse(
        "--policies {}: it ranks by quality, and none is given; add --accuracy, --confidence, "
        "--completeness, --cadence or --quality",
        named.name);
  }
  return entry;
}

SamplerChoice choose(const AggregateSpec& spec, const std::string& label, const TimeAxis& axis) {
  const NamedOptions named = parse_named_options(label);
  const SamplerEntry& entry = entry_for(spec, named);
  SamplerChoice choice{label, &entry, read_parameters(entry.info.parameters, named.options, axis)};
  // Only the sampler knows which values it can take.
  try {
    for (const QuerySpec& query : spec.queries) {
      const Windows windows = windows_on(axis, query.every, query.over, spec.trace.read.calendar.zone);
      entry.make({1, spec.seed, query.function, windows, spec.quality.scale, choice.parameters});
    }
  } catch (const std::invalid_argument& error) {
    refuse("--policies {}: {}", in_quotes(label), error.what());
  }
  return choice;
}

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
  const double bytes = answers * sizeof(Answer) * 2 * (tbb::this_task_arena::max_concurrency() + 1);
  if (bytes > static_cast<double>(available_memory())) {
    refuse(
        "about {:.3g} answers would take {}, which is not free; lengthen --every, or use fewer groups or "
        "--threads",
        answers, spell_bytes(bytes));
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

void account_for_rows(const Query& query, Console& console) {
  const Readings& readings = query.readings;
  const std::string whose = query.spec.name.empty() ? "" : "query " + in_quotes(query.spec.name) + ": ";
  if (readings.empty_label > 0)
    console.note(whose + "skipped " + count_of(readings.empty_label, "row") +
                 " with an empty group or source");
  if (readings.empty_value > 0)
    console.note(whose + "skipped " + count_of(readings.empty_value, "row") + " with no value");
  if (readings.filled > 0) console.note(whose + "filled in " + count_of(readings.filled, "missing reading"));
  if (!readings.tuples.empty()) return;
  if (readings.empty_value > 0) {
    refuse("{}column {} has no value in any row that is left; name another with {}", whose,
           in_quotes(query.spec.value.columns[0]), query.spec.value.flag);
  }
  if (readings.empty_label > 0)
    refuse("{}every row has an empty group or source; name other columns, or leave them out", whose);
  refuse("{}no row meets its where; check the conditions' values, in which case matters", whose);
}

// Rows with no time would all be sorted to time 0, among the others.
TraceWatcher same_clock_watcher(const Wanted& time) {
  if (!time.is_optional) return {};
  return {.read = [name = time.columns[0], with = std::string(), without = std::string()](
                      std::size_t, const RecordReader& reader, const RecordBlock& block) mutable {
    if (block.records.empty()) return;
    (reader.decoder().has_time() ? with : without) = reader.name();
    if (!with.empty() && !without.empty()) {
      refuse(
          "{} has no column {}, though {} has, so their rows cannot be put in order; give the files the same "
          "columns",
          without, in_quotes(name), with);
    }
  }};
}

// As in CSV, so that different groups of several columns have different names.
std::string quoted_part(std::string_view part) {
  if (part.find_first_of(",\"") == std::string_view::npos) return std::string(part);
  std::string text = "\"";
  for (const char letter : part) text.append(letter == '"' ? 2 : 1, letter);
  return text + '"';
}

// The length whose unit says whether times are plain numbers.
Duration guiding_length(const AggregateSpec& spec) {
  for (const QuerySpec& query : spec.queries) {
    if (query.every) return *query.every;
  }
  return spec.quality.cadence.value_or(Duration{});
}

}  // namespace

std::string Query::group_name(std::uint32_t group) const {
  std::string_view rest = group_names != nullptr ? group_names->text(group) : "";
  if (spec.group.columns.size() < 2) return std::string(rest);
  std::string name;
  for (std::size_t end = 0; (end = rest.find(kKeyPartSeparator)) != std::string_view::npos;
       rest.remove_prefix(end + 1))
    name += quoted_part(rest.substr(0, end)) + ',';
  return name + quoted_part(rest);
}

std::unique_ptr<BatchAggregate> AggregateJob::make_aggregate(const Query& query, const SamplerChoice& policy,
                                                             double rate, std::uint64_t seed) const {
  return policy.entry->make(
      {rate, seed, query.spec.function, query.windows, spec.quality.scale, policy.parameters});
}

std::vector<SamplerChoice> choose_samplers(const AggregateSpec& spec, const TimeAxis& axis) {
  const bool has_quality = spec.quality.is_given();
  std::vector<SamplerChoice> choices;
  for (const std::string& label : spec.policies) {
    if (std::ranges::find(choices, label, &SamplerChoice::label) != choices.end()) continue;
    choices.push_back(choose(spec, label, axis));
  }
  if (!choices.empty()) return choices;
  for (const SamplerEntry& entry : spec.registry.samplers()) {
    if (has_quality || !entry.info.needs_quality)
      choices.push_back(choose(spec, std::string(entry.info.name), axis));
  }
  return choices;
}

void sort_answers(std::vector<Answer>& answers) {
  const auto is_before = [](const Answer& a, const Answer& b) {
    return std::tie(a.window, a.group) < std::tie(b.window, b.group);
  };
  if (!std::ranges::is_sorted(answers, is_before)) std::ranges::stable_sort(answers, is_before);
}

AggregateJob prepare_aggregate(const AggregateSpec& spec, Console& console) {
  for (const std::string& label : spec.policies) entry_for(spec, parse_named_options(label));
  AggregateJob job{spec, columns_of(spec), nullptr};
  TraceSpec wanted = spec.trace;
  wanted.columns[Side::Left] = job.columns.wanted;
  wanted.has_sides = false;
  wanted.window = guiding_length(spec);
  job.trace =
      std::make_unique<Trace>(load_trace(wanted, console, same_clock_watcher(job.columns.wanted.time)));
  const Trace& trace = *job.trace;
  if (trace.axis.is_whole && spec.trace.read.calendar.zone != absl::UTCTimeZone())
    console.note(
        "--zone does not move the windows, since the times are taken as plain numbers; for Unix times, write "
        "--every with a unit, as in 1d");
  job.policies = choose_samplers(spec, trace.axis);

  console.begin("finding the exact answers", spec.queries.size());
  for (std::size_t at = 0; at < spec.queries.size(); ++at) {
    const QuerySpec& asked = spec.queries[at];
    Query query{asked, windows_on(trace.axis, asked.every, asked.over, spec.trace.read.calendar.zone),
                readings_of(trace, spec, job.columns, at)};
    if (const std::optional<std::size_t> group = job.columns.queries[at].group)
      query.group_names = &trace.labels[*group].names;
    account_for_rows(query, console);
    answer_exactly(query);
    if (spec.quality.is_given()) {
      QualityMoments moments(spec.quality.scale);
      for (const Quality& quality : query.readings.qualities) moments.add(quality);
      query.theta = moments.theta();
    }
    job.queries.push_back(std::move(query));
    console.advance();
  }
  return job;
}

}  // namespace spillway
