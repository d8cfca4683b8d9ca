#include <algorithm>
#include <cmath>

#include <spillway/baselines/offline/problem.hpp>
#include <spillway/harness/experiment/inspect/inspect.hpp>

namespace spillway {
namespace {

using KeyEvents = std::pair<std::uint64_t, std::uint32_t>;  // events, key

// Least squares of log count on log rank.
std::optional<double> fit_skew(std::span<const KeyEvents> commonest) {
  if (commonest.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(commonest.size());
  const double mean_log_rank = std::lgamma(count + 1) / count;
  double covariance = 0;
  double variance = 0;
  for (std::size_t at = 0; at < commonest.size(); ++at) {
    const double offset = std::log(static_cast<double>(at + 1)) - mean_log_rank;
    covariance += offset * std::log(static_cast<double>(commonest[at].first));
    variance += offset * offset;
  }
  return std::max(0.0, -covariance / variance);
}

// The first two are by key.
SideProfile profile_side(std::span<const std::uint64_t> counts, const std::vector<bool>& is_shared,
                         const Trace& trace) {
  constexpr std::size_t kKeysFitted = 100;
  constexpr std::size_t kKeysShown = 5;
  SideProfile profile;
  std::vector<KeyEvents> keys;
  for (std::uint32_t key = 0; key < counts.size(); ++key) {
    const std::uint64_t events = counts[key];
    if (events > 0) keys.emplace_back(events, key);
    profile.events += events;
    if (is_shared[key]) profile.events_on_shared_keys += events;
  }
  profile.keys = keys.size();
  const auto commonest = std::span(keys).first(std::min(keys.size(), kKeysFitted));
  std::ranges::partial_sort(keys, keys.begin() + std::ssize(commonest),
                            [](const KeyEvents& a, const KeyEvents& b) {
                              return a.first != b.first ? a.first > b.first : a.second < b.second;
                            });
  profile.skew = fit_skew(commonest);
  for (const auto& [events, key] : commonest.first(std::min(commonest.size(), kKeysShown))) {
    profile.commonest.push_back({format_key(trace.keys.text(key)), events});
  }
  return profile;
}

std::vector<DelayBin> count_delays(std::span<const TraceEvent> events, Interval interval, Time counted_from) {
  constexpr std::uint64_t kBins = 12;
  const auto [lower, upper] = interval;
  const Age span = elapsed(lower, upper);
  // Where the span divides evenly the last bin takes the upper bound too, which keeps the edges round.
  const Age width = span < 2 * kBins ? 1 : span / kBins + (span % kBins == 0 ? 0 : 1);
  std::vector<DelayBin> bins(width == 1 ? span + 1 : (span - 1) / width + 1);
  for (std::size_t at = 0; at < bins.size(); ++at) {
    bins[at] = {after(lower, at * width), at + 1 == bins.size() ? upper : after(lower, (at + 1) * width - 1)};
  }

  const auto problem = offline::make_problem(events, interval, StepRule::Tuple, counted_from);
  for (offline::Place place = 0; place < events.size(); ++place) {
    const TraceEvent& own = events[problem.event_at[place]];
    const auto bin_of = [&](std::uint32_t partner) {
      const Time later = events[partner].time;
      const Time delay = own.side == Side::Left ? later - own.time : own.time - later;
      return std::min<std::size_t>(elapsed(lower, delay) / width, bins.size() - 1);
    };
    auto partners =
        std::span(problem.event_at).subspan(problem.partners[place].first, problem.partners[place].size());
    while (!partners.empty()) {
      const std::size_t bin = bin_of(partners.front());
      const auto end = std::ranges::partition_point(
          partners, [&](std::uint32_t partner) { return bin_of(partner) == bin; });
      bins[bin].results += static_cast<std::uint64_t>(end - partners.begin());
      partners = {end, partners.end()};
    }
  }
  return bins;
}

std::vector<TraceEvent> events_of_link(const Trace& trace, std::size_t earlier) {
  std::vector<TraceEvent> events;
  for (const auto& [time, key, side] : trace.events) {
    if (stream_in(side) - earlier < 2) append(events, {time, key, side_for(stream_in(side) - earlier)});
  }
  return events;
}

}  // namespace

[[gnu::cold]] JoinProfile profile_join(const JoinJob& job) {
  const Trace& trace = job.trace;
  std::vector<std::vector<std::uint64_t>> counts(job.streams(),
                                                 std::vector<std::uint64_t>(trace.keys.size()));
  for (const TraceEvent& event : trace.events) ++counts[stream_in(event.side)][event.key];
  JoinProfile profile{.summary = job.summary()};
  std::vector<bool> is_shared(trace.keys.size());
  for (std::size_t key = 0; key < is_shared.size(); ++key) {
    const auto streams = std::ranges::count_if(counts, [&](const auto& by_key) { return by_key[key] > 0; });
    // A key may have had only late rows.
    profile.keys += streams > 0 ? 1U : 0U;
    is_shared[key] = streams == std::ssize(counts);
    profile.shared_keys += is_shared[key] ? 1U : 0U;
  }
  for (const std::vector<std::uint64_t>& by_key : counts)
    profile.sides.push_back(profile_side(by_key, is_shared, trace));
  if (!job.links) profile.delays = {count_delays(trace.events, job.interval, job.counted_from)};
  for (std::size_t stream = 0; job.links && stream + 1 < job.streams(); ++stream)
    profile.delays.push_back(count_delays(events_of_link(trace, stream),
                                          job.links->offsets(stream, stream + 1), job.counted_from));
  return profile;
}

}  // namespace spillway
