#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <map>

#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/join/late_rows.hpp>
#include <spillway/harness/experiment/join/size_trials.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

// A costly function of the memory, each of whose values is worked out once.
template <class Value>
class ByMemory {
 public:
  explicit ByMemory(std::function<Value(std::size_t)> find) : find_(std::move(find)) {}

  const Value& operator()(std::size_t memory) {
    const auto known = known_.find(memory);
    return (known != known_.end() ? known : known_.emplace(memory, find_(memory)).first)->second;
  }

 private:
  std::function<Value(std::size_t)> find_;
  std::map<std::size_t, Value> known_;
};

// Its sizes are in grains.
class Sizer {
 public:
  // Under a time limit, the least sizes get half, and those to deploy the rest.
  Sizer(const SizeTrials& trials, const ByTenth& all) : trials_(trials), advising_(trials), all_(all) {
    trials_.stop = trials.stop.with_share(0.5);
  }

  [[nodiscard]] std::vector<Sizing> for_policy(const PolicyChoice& policy) const {
    ByMemory<double> results([&](std::size_t memory) { return results_of(policy, memory); });
    const std::size_t enough = trials_.enough_for(policy);
    std::vector<Sizing> sizings;
    std::vector<std::size_t> sizes;
    for (const double target : targets()) {
      Sizing sizing{target, Sizing::Kind::Policy, policy.label, policy.entry->info.sees_future};
      const auto passes = [&](std::size_t memory) {
        return results(memory) >= results_for(target, trials_.exact);
      };
      std::size_t size = enough;
      if (passes(size)) {
        std::size_t checked = size = trials_.bisect(0, enough, passes).most;
        // More memory can mean fewer results, so a smaller size may pass although this one's neighbour fails.
        while (checked > 0 && size - checked < sizes_to_check() && trials_.has_time()) {
          if (passes(--checked)) size = checked;
        }
        sizing.memory = scaled(size);
        sizing.checked_from = scaled(checked);
        sizing.footprint = trials_.footprint_of(policy, size * trials_.grain);
      }
      sizing.recall = results(size) / trials_.exact;
      sizings.push_back(sizing);
      sizes.push_back(size);
    }
    for (std::size_t at = 0; at < sizes.size() && !policy.entry->info.sees_future; ++at) {
      if (sizings[at].memory)
        sizings[at].advice =
            advise_size(advising_, all_, targets()[at], policy, sizes[at] * trials_.grain, policy);
    }
    return sizings;
  }

  [[nodiscard]] std::vector<Sizing> for_best_ttl(std::span<const OptimumSolver> solvers) const {
    const auto best_for = [&](std::span<const double> recalls, std::size_t tenths, const SizeTrials& trials) {
      return best_ttls(trials.jobs, solvers, recalls, tenths, trials.stop, trials.context);
    };
    const std::vector<BestTtl> least = best_for(targets(), kTenths, trials_);
    std::vector<double> in_time;
    for (const double target : targets()) in_time.push_back(recall_in_time(trials_.jobs, target));
    const std::vector<BestTtl> advised = in_time == targets() ? least : best_for(in_time, kTenths, advising_);
    const std::vector<BestTtl> early =
        advising_.stop.is_overdue() ? advised : best_for(in_time, kFirstHalf, advising_);
    std::vector<Sizing> sizings;
    for (std::size_t at = 0; at < least.size(); ++at) {
      const double target = targets()[at];
      const PolicyChoice& ttl = least[at].policy;
      const std::size_t peak = trials_.in_grains(least[at].peak_memory);
      // The peak suits one pool. Partitions and halves fill unevenly, and may need more between them.
      ByMemory<double> results([&](std::size_t memory) { return results_of(ttl, memory); });
      const auto passes = [&](std::size_t memory) {
        return results(memory) >= results_for(target, trials_.exact);
      };
      const std::size_t size = passes(peak) ? peak : trials_.bisect(peak, trials_.enough, passes).most;
      const std::size_t memory = size * trials_.grain;
      sizings.push_back({target, Sizing::Kind::BestTtl, ttl.label, false, scaled(size),
                         results(size) / trials_.exact, scaled(size), trials_.footprint_of(ttl, memory),
                         advise_size(advising_, all_, target, advised[at].policy,
                                     std::max(memory, advised[at].peak_memory), early[at].policy)});
    }
    return sizings;
  }

  [[nodiscard]] std::vector<Sizing> for_optimum(std::span<const OptimumSolver> solvers) const {
    constexpr double kQuickEffort = 0.05;
    const SizeTrials& trials = advising_;  // there is nothing to deploy, so it has all the time
    const auto optimum_with = [&](double flow_effort) {
      return ByMemory<Range>([&, flow_effort](std::size_t memory) {
        Range sum;
        for (const OptimumSolver& solver : solvers) {
          const Range range =
              solver.results_at(memory * trials.grain, flow_effort).value_or(Range{0, trials.exact});
          sum = {sum.lower + range.lower, sum.upper + range.upper};
        }
        return sum;
      });
    };
    // Quick brackets narrow the search, so that the slow exact method is left with only a few sizes.
    std::array stages{optimum_with(kQuickEffort), optimum_with(1)};
    std::vector<Sizing> sizings;
    for (const double target : targets()) {
      const double needed = results_for(target, trials.exact);
      std::size_t least = 0;
      std::size_t size = trials.enough;
      double results = trials.exact;
      for (ByMemory<Range>& optimum : stages) {
        const std::size_t found =
            trials.bisect(least, size, [&](std::size_t memory) { return optimum(memory).lower >= needed; })
                .most;
        if (found < size) results = optimum(found).lower;
        size = found;
        least =
            trials.bisect(least, size, [&](std::size_t memory) { return optimum(memory).upper >= needed; })
                .least;
      }
      sizings.push_back({target, Sizing::Kind::Optimum, "optimum", true, scaled(size), results / trials.exact,
                         least == 0         ? 0
                         : trials.grain > 1 ? scaled(least - 1) + 1
                                            : scaled(least)});
      if (trials.rules().limit_on == LimitOn::Footprint) sizings.back().footprint = scaled(size);
    }
    return sizings;
  }

 private:
  [[nodiscard]] const std::vector<double>& targets() const { return trials_.spec.target_recalls; }
  [[nodiscard]] std::size_t scaled(std::size_t size) const { return trials_.scaled(size * trials_.grain); }

  [[nodiscard]] std::size_t sizes_to_check() const {
    constexpr std::size_t kEventsToSpend = 5'000'000;
    constexpr std::size_t kMinSizes = 4;
    return std::max(kMinSizes, kEventsToSpend / (trials_.events * trials_.seeds() + 1));
  }

  [[nodiscard]] double results_of(const PolicyChoice& policy, std::size_t size) const {
    Uint128 results = 0;
    for (std::size_t seed = 0; seed < trials_.seeds(); ++seed)
      results += trials_.run(policy, size * trials_.grain, seed).results;
    return static_cast<double>(results) / static_cast<double>(trials_.seeds());
  }

  SizeTrials trials_;
  SizeTrials advising_;
  ByTenth all_;
};

}  // namespace

std::vector<Sizing> size_memory(std::span<const JoinJob> jobs, std::span<const OptimumSolver> solvers,
                                double scale, const CompareSpec& spec, Context& context) {
  const bool has_results =
      std::ranges::any_of(jobs, [](const JoinJob& job) { return job.exact.results > 0; });
  if (spec.target_recalls.empty() || !has_results) return {};
  const std::vector<PolicyChoice>& policies = jobs.front().policies;
  std::vector<std::vector<Sizing>> rows(policies.size() + 2);
  context.begin("sizing the memory", rows.size());
  ByTenth all{};
  for (const JoinJob& job : jobs) add_tenths(all, results_of_every_row(job, context));
  std::atomic<std::size_t> rows_left = rows.size();
  for_each_in_parallel(rows.size(), [&](std::size_t row) {
    // Rows that wait for a thread get as much of a time limit as those before them.
    const offline::StopRule stop =
        spec.bound.stop.with_share(static_cast<double>(usable_threads()) / static_cast<double>(rows_left--));
    const Sizer sizer({jobs, scale, spec, stop, context}, all);
    if (row < policies.size()) {
      // The exact join ignores its limit, so no size says anything of it.
      if (policies[row].entry != &exact_join()) rows[row] = sizer.for_policy(policies[row]);
    } else if (row == policies.size()) {
      if (!jobs.front().links) rows[row] = sizer.for_best_ttl(solvers);
    } else if (!solvers.empty()) {
      rows[row] = sizer.for_optimum(solvers);
    }
    context.advance();
  });

  std::vector<Sizing> sizings;
  for (std::size_t target = 0; target < spec.target_recalls.size(); ++target) {
    for (const std::vector<Sizing>& row : rows) {
      if (!row.empty()) sizings.push_back(row[target]);
    }
  }
  return sizings;
}

}  // namespace spillway
