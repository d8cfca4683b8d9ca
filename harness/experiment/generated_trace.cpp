#include <fmt/format.h>

#include <spillway/harness/experiment/generated_trace.hpp>
#include <spillway/harness/input/trace_builder.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {

Trace generate_trace(const NamedOptions& workload, std::uint64_t seed, const TraceSpec& spec) {
  TraceBuilder builder(spec.by_rows || !spec.window.has_unit, spec.time_unit, spec.sample, 0);
  FileClock clock(false, spec.time_unit.value_or(kBillion), std::nullopt);
  clock.start({});
  builder.begin_run(clock);
  PerSide<std::int64_t> rows;
  generate(workload, seed, [&](std::span<const GeneratedEvent> events) {
    for (const GeneratedEvent& event : events) {
      const Decimal stamp{spec.by_rows ? rows[event.side]++ : event.time};
      const std::optional<Time> time = builder.place(stamp, clock);
      if (!time) refuse("--workload {}: {}", workload.name, clock.why_not_nanoseconds(stamp));
      const fmt::format_int digits(event.key);
      const std::string_view key(digits.data(), digits.size());
      builder.add(*time, event.side, {key, hash_key(key)}, {});
    }
    builder.check_size("--workload " + workload.name);
  });
  if (builder.counts().events == 0)
    refuse("--workload {} has no events; ask for at least one", workload.name);
  return builder.finish();
}

}  // namespace spillway
