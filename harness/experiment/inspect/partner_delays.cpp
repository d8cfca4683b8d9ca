#include <algorithm>
#include <array>

#include <spillway/harness/experiment/inspect/partner_delays.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>

namespace spillway {
namespace {

struct NearestPartners {
  PerSide<std::vector<Age>> gaps{};  // by the side of the earlier row, rising
  bool keys_repeat = false;          // so that the nearest partner may be there by chance

  [[nodiscard]] std::size_t size() const { return gaps[Side::Left].size() + gaps[Side::Right].size(); }
};

// For each event, how long it is to the closest partner before it, or with `backwards` after it.
std::vector<Age> gaps_to_partners(const Trace& trace, bool backwards, bool is_self_join) {
  const std::span<const TraceEvent> events = trace.events;
  std::vector<Age> gaps(events.size(), kForever);
  std::vector<PerSide<const TraceEvent*>> last(trace.keys.size());
  for (std::size_t step = 0; step < events.size(); ++step) {
    const std::size_t at = backwards ? events.size() - 1 - step : step;
    const TraceEvent& event = events[at];
    // In a file joined with itself, the other side begins with the row's own copy.
    if (const TraceEvent* partner = last[event.key][is_self_join ? event.side : other(event.side)])
      gaps[at] = elapsed(std::min(event.time, partner->time), std::max(event.time, partner->time));
    last[event.key][event.side] = &event;
  }
  return gaps;
}

// Of the side with fewer rows that have a partner, which is the replies where many requests get none.
NearestPartners nearest_partners(const Trace& trace, Time horizon, bool is_self_join) {
  const std::vector<Age> before = gaps_to_partners(trace, false, is_self_join);
  const std::vector<Age> after = gaps_to_partners(trace, true, is_self_join);
  PerSide<NearestPartners> of_side;
  std::vector<bool> is_paired(trace.keys.size());
  for (std::size_t at = 0; at < before.size() && trace.events[at].time <= horizon; ++at) {
    const Side side = trace.events[at].side;
    if (before[at] == kForever && after[at] == kForever) continue;
    const Side first = before[at] <= after[at] ? other(side) : side;
    of_side[side].gaps[is_self_join ? Side::Left : first].push_back(std::min(before[at], after[at]));
    is_paired[trace.events[at].key] = true;
  }
  const auto& [left, right] = of_side.values;
  NearestPartners nearest =
      right.size() == 0 || (left.size() > 0 && left.size() < right.size()) ? left : right;
  nearest.keys_repeat =
      2 * nearest.size() > 3 * static_cast<std::size_t>(std::count(is_paired.begin(), is_paired.end(), true));
  for (std::vector<Age>& gaps : nearest.gaps.values) std::ranges::sort(gaps);
  return nearest;
}

// To 1, 1.5, 2, 3 or 5 times a power of ten, of the largest unit that fits.
Time rounded_up(Age gap, const TimeAxis& axis) {
  constexpr std::array<Int128, 7> kUnits{
      1, 1000, 1'000'000, kBillion, 60 * kBillion, 3600 * kBillion, 86'400 * kBillion};
  if (gap == 0) return 0;
  const auto* larger = axis.is_whole ? kUnits.end() : std::ranges::upper_bound(kUnits, Int128{gap});
  for (Int128 power = 1;; power *= 10) {
    for (const int halves : {2, 3, 4, 6, 10}) {
      const Int128 length = power * halves / 2 * (axis.is_whole ? 1 : *std::prev(larger));
      if (length >= gap)
        return static_cast<Time>(std::min(length, larger == kUnits.end() ? Int128{kLatest} : *larger));
    }
  }
}

// It leaves out this share of the delays at each end.
Interval interval_without(const NearestPartners& nearest, double tail, const TimeAxis& axis) {
  const auto left_out = static_cast<std::size_t>(tail * static_cast<double>(nearest.size()));
  const auto reach = [&](Side side) {
    const std::vector<Age>& gaps = nearest.gaps[side];
    return gaps.size() > left_out ? rounded_up(gaps[gaps.size() - 1 - left_out], axis) : 0;
  };
  return {-reach(Side::Right), reach(Side::Left)};
}

// The earliest time at which a source was left unread.
Time horizon_of(const Trace& trace, const TraceSpec& spec) {
  PerSide<std::uint64_t> events;
  for (const TraceEvent& event : trace.events) {
    if (++events[spec.sources.size() == 1 ? Side::Left : event.side] + trace.counts.late >= spec.most_events)
      return event.time;
  }
  return kLatest;
}

// Where keys repeat, a wide interval pairs rows by chance, and a narrower one is taken.
std::optional<std::string> first_that_suits(Trace trace, const NearestPartners& nearest, JoinSpec spec,
                                            Context& context) {
  constexpr std::uint64_t kResultsPerEvent = 8;
  const Age span = elapsed(trace.events.front().time, trace.events.back().time);
  std::optional<std::string> found;
  for (const double tail : {0.01, 0.05, 0.15, 0.3, 0.45}) {
    const auto [lower, upper] = interval_without(nearest, tail, trace.axis);
    const auto as_text = [&](Time end) {
      return end == 0 && !trace.axis.is_whole ? "0s" : trace.axis.format_duration(end);
    };
    spec.window.by_link = {{parse_duration(as_text(lower), ""), parse_duration(as_text(upper), "")}};
    JoinJob job = make_job(std::move(trace), spec, context);
    trace = std::move(job.trace);
    if (job.exact.results == 0) break;
    found = as_text(lower) + "," + as_text(upper);
    const bool is_wide = nearest.keys_repeat && elapsed(lower, upper) > span / 4;
    if (job.exact.results <= kResultsPerEvent * trace.events.size() && !is_wide) break;
  }
  return found;
}

}  // namespace

std::optional<ProposedInterval> propose_interval(JoinSpec spec, std::uint64_t rows, bool needs_unit) {
  constexpr std::uint64_t kMostEvents = std::uint64_t{1} << 22U;
  constexpr std::uint64_t kRowsReadWhole = 1'000'000;
  constexpr std::size_t kFewestPartners = 200;
  const std::vector<SourceSpec>& sources = spec.trace.sources;
  const bool is_self_join =
      sources.size() == 2 && sources[0].path == sources[1].path &&
      sources[0].roles.selector(role::kKey).columns == sources[1].roles.selector(role::kKey).columns &&
      sources[0].roles.selector(role::kTime).columns == sources[1].roles.selector(role::kTime).columns;
  spec.trace.window = {.has_unit = needs_unit};
  spec.policies = {"exact"};
  Context quiet;  // the first reading has said all that there is to say
  for (spec.trace.most_events = rows <= kRowsReadWhole ? UINT64_MAX : kMostEvents / 64;;
       spec.trace.most_events *= 8) {
    Trace trace = obtain_trace(spec, quiet);
    const Time horizon = horizon_of(trace, spec.trace);
    const NearestPartners nearest = nearest_partners(trace, horizon, is_self_join);
    // A delay that is long beside what was read may hide longer ones.
    const bool has_seen_all = nearest.size() >= kFewestPartners &&
                              (nearest.keys_repeat || interval_without(nearest, 0.01, trace.axis).window() <=
                                                          elapsed(trace.events.front().time, horizon) / 3);
    if (!has_seen_all && !is_self_join && horizon != kLatest && spec.trace.most_events < kMostEvents)
      continue;
    if (nearest.size() == 0) return std::nullopt;
    const std::optional<std::string> found = first_that_suits(std::move(trace), nearest, spec, quiet);
    if (!found) return std::nullopt;
    return ProposedInterval{*found,
                            horizon == kLatest ? std::nullopt : std::optional(spec.trace.most_events)};
  }
}

}  // namespace spillway
