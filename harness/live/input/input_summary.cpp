// What OrderedInputs tells of itself.
#include <algorithm>

#include <spillway/harness/live/input/ordered_inputs.hpp>

namespace spillway {
namespace {

std::uint64_t rows_read(const InputCounts& counts) {
  return counts.events + counts.late + counts.empty_key + counts.empty_time + counts.other_side +
         counts.filtered + counts.leaping + counts.bad;
}

}  // namespace

[[gnu::cold]] std::string OrderedInputs::summary() const {
  const InputCounts& counts = decoder_.counts();
  std::string skipped = with_commas(counts.late) + " late";
  for (const auto& [rows, fate] :
       {std::pair<std::uint64_t, std::string>{counts.empty_key, "with an empty key"},
        {counts.empty_time, "with an empty time"},
        {counts.other_side, "of neither side"},
        {counts.filtered, message("left out by `where`")},
        {counts.leaping, "leaping"},
        {counts.bad, "bad"},
        {merger_.size(), "ahead of a slower input"}}) {
    if (rows > 0) skipped += fmt::format(", {} {}", with_commas(rows), fate);
  }
  return fmt::format("read {} ({})", count_of(rows_read(counts), "row"), skipped);
}

[[gnu::cold]] Metrics OrderedInputs::measure() const {
  // Smaller numbers count from some other start than 1970.
  constexpr double kLeastUnixSeconds = 1e8;
  const InputCounts& counts = decoder_.counts();
  Metrics metrics{.rows_in = rows_read(counts),
                  .rows_late = counts.late,
                  .rows_bad = counts.bad,
                  .rows_leaping = counts.leaping};
  keeper_.measure(metrics);
  std::optional<double> latest;
  std::optional<double> slowest;
  for (const Input& input : inputs_) {
    if (!input.has_begun) continue;
    const double own = keeper_.in_seconds(input.latest, input.index);
    const double reached = keeper_.in_seconds(input.order.watermark(), input.index);
    latest = std::max(latest.value_or(own), own);
    if (!input.has_ended && !input.silence.is_idle()) slowest = std::min(slowest.value_or(reached), reached);
  }
  if (!latest) return metrics;
  const double watermark = slowest.value_or(*latest);
  metrics.event_lag = *latest - watermark;
  if (decoder_.axis().is_calendar || watermark >= kLeastUnixSeconds) metrics.watermark = watermark;
  return metrics;
}

}  // namespace spillway
