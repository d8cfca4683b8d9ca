#include <spillway/harness/query/join_window.hpp>
#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::vector<WindowSpec> read_intervals(const Options& settings, std::size_t streams) {
  const std::vector<std::string> bounds = settings.number_list("between");
  if (streams == 2 && bounds.size() != 2)
    refuse("`between` takes two bounds, as in `between` -1h,1h or `between` 0,100");
  if (bounds.size() != 2 && bounds.size() != 2 * (streams - 1)) {
    refuse(
        "`between` has {}; for {} streams give L,U once for all, or {} times: once for each neighbouring "
        "pair",
        count_of(bounds.size(), "bound"), streams, streams - 1);
  }
  const std::string typed = in_quotes(joined(settings.all("between"), ","));
  std::vector<WindowSpec> windows;
  std::optional<bool> has_unit;
  for (std::size_t at = 0; windows.size() + 1 < streams; at = (at + 2) % bounds.size()) {
    const WindowSpec window{parse_duration(bounds[at], setting("between")),
                            parse_duration(bounds[at + 1], setting("between"))};
    for (const Duration* bound : {&window.lower, &window.upper}) {
      if (bound->billionths == 0) continue;
      if (has_unit.value_or(bound->has_unit) != bound->has_unit)
        refuse("`between` {}: only {}", typed,
               bounds.size() == 2 ? "one bound has a unit; give one to both"
                                  : "some bounds have a unit; give one to all");
      has_unit = bound->has_unit;
    }
    if (window.lower.billionths > window.upper.billionths)
      refuse("`between` {}: the lower bound is above the upper; swap them",
             in_quotes(bounds[at] + "," + bounds[at + 1]));
    windows.push_back(window);
  }
  return windows;
}

std::vector<WindowSpec> read_windows(const Options& settings, std::size_t streams) {
  if (settings.has("window") == settings.has("between"))
    refuse(
        "say which events match with one of `window` W (less than W apart) and `between` L,U (right - left "
        "time)");
  const std::optional<Duration> window = read_length(settings, "window");
  if (!window) return read_intervals(settings, streams);
  if (window->billionths == 0) refuse("`window` 0 matches nothing; for equal times use `between` 0,0");
  Duration lower = *window;
  lower.billionths = -lower.billionths;
  return std::vector<WindowSpec>(streams - 1, {lower, *window, true});
}

}  // namespace

Interval WindowSpec::on(const TimeAxis& axis) const {
  using enum TimeAxis::Round;
  const Interval interval = is_open ? Interval{axis.ticks(lower, Down) + 1, axis.ticks(upper, Up) - 1}
                                    : Interval{axis.ticks(lower, Up), axis.ticks(upper, Down)};
  if (interval.lower > interval.upper)
    throw NeedsFractions(message("`between` holds no whole number, and the times are all whole; widen it"));
  return interval;
}

std::optional<StreamLinks> JoinWindows::links_on(const TimeAxis& axis) const try {
  if (by_link.size() < 2) return std::nullopt;
  if (by_link.front().is_open)
    return StreamLinks::window(by_link.size() + 1, by_link.front().on(axis).window());
  std::vector<Interval> intervals;
  intervals.reserve(by_link.size());
  for (const WindowSpec& window : by_link) intervals.push_back(window.on(axis));
  return StreamLinks::between(intervals);
} catch (const std::invalid_argument&) {
  refuse("`between`: the intervals add up to more than 64 bits can hold, or 292 years; narrow them");
}

Interval JoinWindows::on(const TimeAxis& axis) const {
  const std::optional<StreamLinks> links = links_on(axis);
  if (!links) return by_link.front().on(axis);
  const auto reach = static_cast<Time>(links->longest_reach());
  return {-reach, reach};
}

JoinWindows read_join_windows(const Options& settings, TraceSpec& trace) {
  JoinWindows windows{read_windows(settings, trace.streams)};
  Int128 width = 0;
  bool has_unit = false;
  for (const auto& [lower, upper, is_open] : windows.by_link) {
    if (trace.window.billionths == 0) trace.window = upper.billionths != 0 ? upper : lower;
    has_unit = has_unit || lower.has_unit || upper.has_unit;
    width = is_open ? upper.billionths : width + upper.billionths - lower.billionths;
  }
  if (trace.window.billionths == 0) trace.window.has_unit = has_unit;
  trace.jump.width = trace.window;
  trace.jump.width.billionths = width;
  if (trace.by_rows && trace.window.has_unit)
    refuse("with `rows` the window counts rows, so {} cannot have a unit", trace.window.origin);
  return windows;
}

}  // namespace spillway
