#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/file_clock.hpp>
#include <spillway/harness/trace/trace_builder.hpp>
#include <spillway/harness/workloads/kinds.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {

std::span<const Workload> all_workloads() {
  static const std::array kWorkloads{zipf_workload(),     drift_workload(),    lag_workload(),
                                     bursty_workload(),   stations_workload(), rare_workload(),
                                     sessions_workload(), regime_workload(),   sensors_workload()};
  return kWorkloads;
}

void generate(const NamedOptions& workload, std::uint64_t seed, const EventSink& sink) {
  const std::span<const Workload> known = all_workloads();
  const auto found = std::ranges::find(known, std::string_view(workload.name), &Workload::name);
  if (found == known.end()) {
    refuse("there is no workload {}; {}", in_quotes(workload.name),
           suggest(workload.name, names_of(known), "workloads"));
  }
  require_known(workload.options, names_of(found->parameters));
  found->generate(workload.options, seed, sink);
}

std::uint64_t read_count(const Options& given, const WorkloadParameter& parameter, std::uint64_t least,
                         std::uint64_t most) {
  return given.count(parameter.name, parse_count(parameter.otherwise).value_or(least), least, most);
}

double read_number(const Options& given, const WorkloadParameter& parameter, double least, double most) {
  return given.number(parameter.name, parse_quantity(parameter.otherwise).value_or(least), least, most);
}

std::size_t streams_of(const Options& parameters) {
  return read_count(parameters, kStreamsParameter, 2, kMaxStreams);
}

Trace generate_trace(const NamedOptions& workload, std::uint64_t seed, const TraceSpec& spec,
                     const Context& context) {
  const FileClock clock(false, spec.time_unit.value_or(kBillion), 0);
  const TimeAxis axis{.is_whole = spec.may_stay_whole(), .unit = spec.may_stay_whole() ? 1 : clock.unit()};
  TraceBuilder builder({}, spec.sample);
  builder.begin_run(clock.unit());
  InputCounts counts;
  PerStream<std::int64_t> rows{};
  TextColumn keys;
  std::vector<TraceEvent> timed;
  generate(workload, seed, [&](std::span<const GeneratedEvent> events) {
    keys.clear();
    timed.clear();
    for (const GeneratedEvent& event : events) {
      const Decimal stamp{spec.by_rows ? rows[stream_in(event.side)]++ : event.time};
      const std::optional<Time> time = axis.is_whole ? stamp.whole : clock.in_nanoseconds(stamp);
      if (!time) refuse("`workload` {}: {}", workload.name, clock.why_not_nanoseconds(stamp));
      const fmt::format_int digits(event.key);
      const std::string_view key(digits.data(), digits.size());
      if (spec.sample.is_partial()) {
        builder.add(
            {.stream = static_cast<std::uint32_t>(event.side), .time = *time, .key = {key, hash_key(key)}});
      } else {
        keys.push_back(key);
        timed.push_back({*time, 0, event.side});
      }
    }
    builder.add(timed, keys);
    counts.events += events.size();
    builder.end_batch(message("`workload` {}", workload.name));
    context.check();
  });
  if (counts.events == 0) refuse("`workload` {} has no events; ask for at least one", workload.name);
  return builder.finish(axis, counts);
}

}  // namespace spillway
