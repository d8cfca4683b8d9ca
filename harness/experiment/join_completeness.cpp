#include <algorithm>
#include <cstdint>
#include <span>

#include <spillway/harness/experiment/join_completeness.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

GrowingArray<double> derive_completeness(const Trace& trace, const Cadence& cadence, Console& console) {
  const auto period = static_cast<Age>(trace.axis.ticks(cadence.period));
  if (period != static_cast<Age>(trace.axis.ticks(cadence.period, TimeAxis::Round::Up)))
    refuse("{} is not a whole number, and the times are all whole; round it", cadence.period.origin);

  GrowingArray<double> completeness;
  const auto record = [&](std::span<const std::uint64_t> events, DerivedQuality quality) {
    for (const std::uint64_t event : events) completeness[event] = quality.completeness;
  };
  const QualityMeter unused(cadence.quality_window, period);
  PerSide<QualityMeter> meters{{unused, unused}};
  for (std::size_t at = 0; at < trace.events.size(); ++at) {
    const auto& [time, key, side] = trace.events[at];
    completeness.push_back(1);
    meters[side].add({at, trace.labels.empty() ? key : trace.labels.front().ids[at], time}, record);
  }
  for (QualityMeter& meter : meters.values) meter.close_all(record);

  if (std::ranges::all_of(completeness, [](double value) { return value == 1; })) {
    console.note(cadence.period.origin +
                 " finds no missed report, so integrity equals recall; check it and --source");
  }
  return completeness;
}

}  // namespace spillway
