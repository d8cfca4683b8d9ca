#include <algorithm>
#include <vector>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/join/exact_stretches.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

struct Stretch {
  std::size_t replayed_from;
  std::size_t first;
  std::size_t end;
  JoinCounts before{};
  JoinCounts after{};
};

std::vector<Stretch> cut_into_stretches(const JoinJob& job) {
  constexpr std::size_t kFewestEvents = std::size_t{1} << 18U;
  const std::span<const TraceEvent> events = job.trace.events;
  const Age reach = std::max(job.interval.reach(Side::Left), job.interval.reach(Side::Right));
  const std::size_t count = std::min(events.size() / kFewestEvents, usable_threads());
  std::vector<Stretch> stretches;
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t first = events.size() * at / count;
    const auto has_expired = [&](const TraceEvent& event) {
      return elapsed(event.time, events[first].time) > reach;
    };
    const auto expired = std::ranges::partition_point(events.first(first), has_expired) - events.begin();
    stretches.push_back({static_cast<std::size_t>(expired), first, events.size() * (at + 1) / count});
  }
  return stretches;
}

void count(Stretch& stretch, const JoinJob& job, const JoinConfig& config, const Context& context) {
  constexpr std::size_t kBatchEvents = 1024;
  const std::unique_ptr<BatchJoin> join = exact_join().make({config});
  std::vector<JoinEvent> batch;
  const auto counts_after = [&](std::size_t first, std::size_t end) {
    for (; first < end; first += kBatchEvents, context.check()) {
      job.copy_events(first, std::min(first + kBatchEvents, end), batch);
      join->push(batch, nullptr);
    }
    return join->counts();
  };
  stretch.before = counts_after(stretch.replayed_from, stretch.first);
  stretch.after = counts_after(stretch.first, stretch.end);
}

}  // namespace

std::optional<ExactJoin> count_exact_in_stretches(const JoinJob& job, const Context& context) {
  const JoinConfig config = job.rules.apply({job.interval, kUnlimited, job.step, job.split});
  if (!config.is_plain() || job.links || !job.attributes.empty() || job.query ||
      job.counted_from != kEarliest)
    return std::nullopt;
  std::vector<Stretch> stretches = cut_into_stretches(job);
  const auto replays_much = [](const Stretch& one) {
    return 4 * (one.first - one.replayed_from) > one.end - one.first;
  };
  if (stretches.size() < 2 || std::ranges::any_of(stretches, replays_much)) return std::nullopt;
  for_each_in_parallel(stretches.size(), [&](std::size_t at) { count(stretches[at], job, config, context); });

  JoinCounts all;
  for (const Stretch& stretch : stretches) {
    all.results += stretch.after.results - stretch.before.results;
    all.steps += stretch.after.steps - stretch.before.steps;
    all.held_over_steps += stretch.after.held_over_steps - stretch.before.held_over_steps;
    all.peak_memory = std::max(all.peak_memory, stretch.after.peak_memory);
  }
  return ExactJoin{.results = all.results,
                   .peak_memory = all.peak_memory,
                   .mean_memory = all.mean_memory(),
                   .peak_tuples = all.peak_memory};
}

}  // namespace spillway
