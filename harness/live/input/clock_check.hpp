#pragma once

#include <optional>

#include <spillway/harness/table/merged_source.hpp>
#include <spillway/harness/trace/file_clock.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// Finds the rows of one of a folder's files that the rule for jumps sets aside. The specification must
// outlive it.
inline ClockCheck clock_check_of(const TraceSpec& spec) {
  if (!spec.jump.is_checked) return {};
  return [&spec, guard = std::optional<JumpGuard<std::uint64_t>>(), rows = std::uint64_t{0}](
             const TableSchema& schema, const Column& times, std::set<std::uint64_t>& wrong) mutable {
    if (times.whole.empty()) return guard && guard->nearest_waiting().has_value();
    if (!guard) {
      const FileClock clock(schema.time_is_calendar, spec.time_unit, times.whole.front());
      guard = clock.jump_guard<std::uint64_t>(spec.jump, clock.length_of(spec.lateness.value_or(Duration{})));
    }
    for (std::size_t row = 0; row < times.whole.size(); ++row, ++rows) {
      const Int128 time = times.time(row).in_billionths();
      if (!guard->admits(time))
        guard->offer(time, rows, {[](std::uint64_t) {}, [&](std::uint64_t place) { wrong.insert(place); }});
    }
    return guard->nearest_waiting().has_value();
  };
}

}  // namespace spillway
