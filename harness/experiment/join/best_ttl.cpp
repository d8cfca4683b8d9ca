#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/experiment/join/sizing.hpp>
#include <spillway/harness/policies/built_in.hpp>

namespace spillway {
namespace {

// The age that the earlier tuple had in each result of the exact join, or in every `stride`th of a large one.
struct ResultAges {
  PerSide<std::vector<Age>> sorted;  // without those of age 0, which every setting keeps
  std::uint64_t stride = 1;
  std::size_t tenths;  // of the trace, that they are from

  ResultAges(std::span<const JoinJob> jobs, std::span<const OptimumSolver> solvers, std::uint64_t results,
             std::size_t first_tenths)
      : tenths(first_tenths) {
    constexpr std::uint64_t kMaxAges = 8'000'000;
    stride = results / kMaxAges + 1;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
      const std::size_t end = jobs[at].events_in(tenths);
      at < solvers.size() ? add(solvers[at].problem(), end) : add(problem_of(jobs[at]), end);
    }
    for (const Side side : kSides) std::ranges::sort(sorted[side]);
  }

  void add(const offline::Problem& problem, std::size_t end) {
    std::uint64_t skip = 0;
    for (offline::Place place = 0; place < problem.event_at.size(); ++place) {
      const TraceEvent& tuple = problem.events[problem.event_at[place]];
      const offline::PlaceRange partners = problem.partners[place];
      for (; skip < partners.size(); skip += stride) {
        const std::uint32_t partner = problem.event_at[partners.first + skip];
        const Age age = elapsed(tuple.time, problem.events[partner].time);
        if (age > 0 && partner < end) sorted[tuple.side].push_back(age);
      }
      skip -= partners.size();
    }
  }

  [[nodiscard]] std::size_t lost(Side side, Age ttl) const {
    return static_cast<std::size_t>(sorted[side].end() - std::ranges::upper_bound(sorted[side], ttl));
  }

  // The shortest that loses no more than `lost` of this side's results.
  [[nodiscard]] Age shortest(Side side, std::size_t lost) const {
    return lost >= sorted[side].size() ? 0 : sorted[side][sorted[side].size() - 1 - lost];
  }
};

PolicyChoice ttl_of(const JoinJob& job, Age left, Age right) {
  const TimeAxis& axis = job.trace.axis;
  PolicyChoice choice{
      fmt::format("ttl:left={}:right={}", axis.format_duration(left), axis.format_duration(right)),
      find_join_policy("ttl")};
  choice.parameters.durations = {{"left", left}, {"right", right}};
  return choice;
}

RunOutcome run_unlimited(std::span<const JoinJob> jobs, const PolicyChoice& ttl, std::size_t tenths,
                         const Context& context) {
  RunOutcome total;
  for (const JoinJob& job : jobs) {
    const RunOutcome outcome =
        run_join(job, {.policy = &ttl, .memory = kUnlimited, .tenths = tenths}, context);
    total.results += outcome.results;
    total.peak_memory += job.rules.limit_on == LimitOn::Footprint ? outcome.footprint : outcome.peak_memory;
    total.mean_memory += outcome.mean_memory;
  }
  return total;
}

// Each left age that loses no more than `allowed` fixes the shortest right age that loses the rest.
PolicyChoice least_peak(std::span<const JoinJob> jobs, const ResultAges& ages, std::size_t allowed,
                        const offline::StopRule& stop, Context& context) {
  const JoinJob& job = jobs.front();
  constexpr std::size_t kEventsForAll = 20'000'000;
  constexpr std::size_t kMinGrid = 12;
  std::vector<Age> lefts{ages.shortest(Side::Left, allowed)};
  for (const Age age : ages.sorted[Side::Left]) {
    if (age > lefts.back()) lefts.push_back(age);
  }
  const auto ttl_at = [&](std::size_t at) {
    return ttl_of(job, lefts[at], ages.shortest(Side::Right, allowed - ages.lost(Side::Left, lefts[at])));
  };

  const std::size_t grid = std::max(kMinGrid, kEventsForAll / (jobs.size() * job.trace.events.size() + 1));
  for (std::size_t first = 0, last = lefts.size() - 1;;) {
    const std::size_t points = std::min(grid, last - first + 1);
    const auto point = [&](std::size_t at) {
      return points == 1 ? first : first + at * (last - first) / (points - 1);
    };
    std::vector<std::pair<std::size_t, double>> memory(points, {SIZE_MAX, 0});
    for_each_in_parallel(points, [&](std::size_t at) {
      if (!sizing_has_time(stop, context)) return;
      const RunOutcome outcome = run_unlimited(jobs, ttl_at(point(at)), ages.tenths, context);
      memory[at] = {outcome.peak_memory, outcome.mean_memory};
    });
    const auto best = static_cast<std::size_t>(std::ranges::min_element(memory) - memory.begin());
    const std::size_t before = best == 0 ? 0 : best - 1;
    const std::size_t after = std::min(best + 1, points - 1);
    if (memory[best].first == SIZE_MAX) return ttl_at(std::midpoint(first, last));
    const bool is_flat =
        memory[before].first == memory[best].first && memory[after].first == memory[best].first;
    if (points == last - first + 1 || is_flat) return ttl_at(point(best));
    std::tie(first, last) = std::pair(point(before), point(after));
  }
}

BestTtl best_ttl(std::span<const JoinJob> jobs, const ResultAges& ages, std::uint64_t exact, double recall,
                 const offline::StopRule& stop, Context& context) {
  const auto needed = static_cast<std::uint64_t>(results_for(recall, static_cast<double>(exact)));
  const Interval interval = jobs.front().interval;
  // Where the ages are a sample, a setting may fall short. The search then allows less, and at last nothing.
  std::size_t allowed = (exact - needed) / ages.stride;
  for (PolicyChoice ttl = least_peak(jobs, ages, allowed, stop, context);;) {
    const RunOutcome outcome = run_unlimited(jobs, ttl, ages.tenths, context);
    if (outcome.results >= needed) return {ttl, (outcome.peak_memory + jobs.size() - 1) / jobs.size()};
    if (allowed == 0) {
      ttl = ttl_of(jobs.front(), interval.reach(Side::Left), interval.reach(Side::Right));
    } else {
      allowed -= std::min<std::size_t>(allowed, 2 * (needed - outcome.results) / ages.stride + 1);
      ttl = least_peak(jobs, ages, allowed, stop, context);
    }
  }
}

}  // namespace

std::vector<BestTtl> best_ttls(std::span<const JoinJob> jobs, std::span<const OptimumSolver> solvers,
                               std::span<const double> recalls, std::size_t tenths,
                               const offline::StopRule& stop, Context& context) {
  std::uint64_t exact = 0;
  const PolicyChoice all{"exact", &exact_join()};
  for (const JoinJob& job : jobs)
    exact += tenths == kTenths ? job.exact.results
                               : run_join(job, {.policy = &all, .tenths = tenths}, context).results;
  const ResultAges ages(jobs, solvers, exact, tenths);
  std::vector<BestTtl> best;
  for (const double recall : recalls) best.push_back(best_ttl(jobs, ages, exact, recall, stop, context));
  return best;
}

}  // namespace spillway
