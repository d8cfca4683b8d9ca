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

SideProfile profile_side(const Trace& trace, std::span<const PerSide<std::uint64_t>> counts, Side side) {
  constexpr std::size_t kKeysFitted = 100;
  constexpr std::size_t kKeysShown = 5;
  SideProfile profile;
  std::vector<KeyEvents> keys;
  for (std::uint32_t key = 0; key < counts.size(); ++key) {
    const std::uint64_t events = counts[key][side];
    if (events > 0) keys.emplace_back(events, key);
    profile.events += events;
    if (counts[key][other(side)] > 0) profile.events_on_shared_keys += events;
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

std::vector<DelayBin> count_delays(const JoinJob& job) {
  constexpr std::uint64_t kBins = 12;
  const auto [lower, upper] = job.interval;
  const Age span = elapsed(lower, upper);
  // Where the span divides evenly the last bin takes the upper bound too, which keeps the edges round.
  const Age width = span < 2 * kBins ? 1 : span / kBins + (span % kBins == 0 ? 0 : 1);
  std::vector<DelayBin> bins(width == 1 ? span + 1 : (span - 1) / width + 1);
  for (std::size_t at = 0; at < bins.size(); ++at) {
    bins[at] = {after(lower, at * width), at + 1 == bins.size() ? upper : after(lower, (at + 1) * width - 1)};
  }

  const auto& events = job.trace.events;
  const auto problem = offline::make_problem(events, job.interval, StepRule::Tuple, job.counted_from);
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

}  // namespace

JoinProfile profile_join(const JoinJob& job) {
  std::vector<PerSide<std::uint64_t>> counts(job.trace.keys.size());
  for (const TraceEvent& event : job.trace.events) ++counts[event.key][event.side];
  JoinProfile profile{.summary = job.summary(), .delays = count_delays(job)};
  // A key may have had only late rows.
  for (const auto& events : counts) profile.keys += events == PerSide<std::uint64_t>{} ? 0U : 1U;
  for (const Side side : kSides) profile.sides[side] = profile_side(job.trace, counts, side);
  profile.shared_keys = profile.sides[Side::Left].keys + profile.sides[Side::Right].keys - profile.keys;
  return profile;
}

}  // namespace spillway
