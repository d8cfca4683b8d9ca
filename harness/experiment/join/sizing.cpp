#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <map>

#include <oneapi/tbb/parallel_for.h>

#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/experiment/join/sizing.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

// The first size that passes is from `least` to `most`.
struct Bisection {
  std::size_t least;
  std::size_t most;
};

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

class Sizer {
 public:
  Sizer(std::span<const JoinJob> jobs, double scale, const CompareSpec& spec, offline::StopRule stop,
        Context& context)
      : jobs_(jobs), scale_(scale), spec_(spec), stop_(std::move(stop)), context_(context) {
    for (const JoinJob& job : jobs) {
      exact_ += static_cast<double>(job.exact.results);
      events_ += job.trace.events.size() * seeds();
      // Any side of any partition may be the one that needs the whole peak.
      enough_ = std::max(enough_,
                         job.exact.peak_of(job.rules) * spec.partitions * (job.split == Split::Even ? 2 : 1));
    }
    // Bytes are searched in grains, which take the place of tuples below.
    constexpr std::size_t kGrains = 8192;
    grain_ = rules().limits_bytes() ? enough_ / (kGrains * spec.partitions) + 1 : 1;
    enough_ = in_grains(enough_);
  }

  [[nodiscard]] std::vector<Sizing> for_policy(const PolicyChoice& policy) const {
    ByMemory<double> results([&](std::size_t memory) { return results_of(policy, memory); });
    const std::size_t enough = enough_for(policy);
    std::vector<Sizing> sizings;
    for (const double target : spec_.target_recalls) {
      Sizing sizing{target, Sizing::Kind::Policy, policy.label, policy.entry->info.sees_future};
      const auto passes = [&](std::size_t memory) { return results(memory) >= results_for(target, exact_); };
      std::size_t size = enough;
      if (passes(size)) {
        std::size_t checked = size = bisect(0, enough, passes).most;
        // More memory can mean fewer results, so a smaller size may pass although this one's neighbour fails.
        while (checked > 0 && size - checked < sizes_to_check() && has_time()) {
          if (passes(--checked)) size = checked;
        }
        sizing.memory = scaled(size);
        sizing.checked_from = scaled(checked);
        sizing.footprint = footprint_of(policy, size * grain_);
      }
      sizing.recall = results(size) / exact_;
      sizings.push_back(sizing);
    }
    return sizings;
  }

  [[nodiscard]] Sizing for_best_ttl(double target, const BestTtl& best) const {
    const PolicyChoice& ttl = best.policy;
    const std::size_t peak = in_grains(best.peak_memory);
    // The peak suits one pool. Partitions and halves fill unevenly, and may need more between them.
    ByMemory<double> results([&](std::size_t memory) { return results_of(ttl, memory); });
    const auto passes = [&](std::size_t memory) { return results(memory) >= results_for(target, exact_); };
    const std::size_t size = passes(peak) ? peak : bisect(peak, enough_, passes).most;
    return {target,       Sizing::Kind::BestTtl,  ttl.label,    false,
            scaled(size), results(size) / exact_, scaled(size), footprint_of(ttl, size * grain_)};
  }

  [[nodiscard]] std::vector<Sizing> for_optimum(std::span<const OptimumSolver> solvers) const {
    constexpr double kQuickEffort = 0.05;
    const auto optimum_with = [&](double flow_effort) {
      return ByMemory<Range>([&, flow_effort](std::size_t memory) {
        Range sum;
        for (const OptimumSolver& solver : solvers) {
          const Range range = solver.results_at(memory * grain_, flow_effort).value_or(Range{0, exact_});
          sum = {sum.lower + range.lower, sum.upper + range.upper};
        }
        return sum;
      });
    };
    // Quick brackets narrow the search, so that the slow exact method is left with only a few sizes.
    std::array stages{optimum_with(kQuickEffort), optimum_with(1)};
    std::vector<Sizing> sizings;
    for (const double target : spec_.target_recalls) {
      const double needed = results_for(target, exact_);
      std::size_t least = 0;
      std::size_t size = enough_;
      double results = exact_;
      for (ByMemory<Range>& optimum : stages) {
        const std::size_t found =
            bisect(least, size, [&](std::size_t memory) { return optimum(memory).lower >= needed; }).most;
        if (found < size) results = optimum(found).lower;
        size = found;
        least =
            bisect(least, size, [&](std::size_t memory) { return optimum(memory).upper >= needed; }).least;
      }
      sizings.push_back({target, Sizing::Kind::Optimum, "optimum", true, scaled(size), results / exact_,
                         least == 0   ? 0
                         : grain_ > 1 ? scaled(least - 1) + 1
                                      : scaled(least)});
      if (rules().limit_on == LimitOn::Footprint) sizings.back().footprint = scaled(size);
    }
    return sizings;
  }

 private:
  // `most` must pass, and still does. The two meet, after a size that does not, unless the time is spent.
  [[nodiscard]] Bisection bisect(std::size_t least, std::size_t most,
                                 const std::function<bool(std::size_t)>& passes) const {
    while (least < most && has_time()) {
      const std::size_t middle = least + (most - least) / 2;
      if (passes(middle)) {
        most = middle;
      } else {
        least = middle + 1;
      }
    }
    return {least, most};
  }

  [[nodiscard]] bool has_time() const { return sizing_has_time(stop_, context_); }

  // Each sample has a seed of its own already.
  [[nodiscard]] std::size_t seeds() const { return scale_ > 1 ? 1 : spec_.seeds; }
  [[nodiscard]] std::size_t scaled(std::size_t memory) const {
    return rounded(static_cast<double>(memory * grain_) * scale_);
  }
  [[nodiscard]] const JoinRules& rules() const { return jobs_.front().rules; }
  [[nodiscard]] std::size_t in_grains(std::size_t memory) const { return (memory + grain_ - 1) / grain_; }

  // A budget must hold the policy's statistics too, which may themselves grow a little with it.
  [[nodiscard]] std::size_t enough_for(const PolicyChoice& policy) const {
    if (rules().limit_on != LimitOn::Footprint) return enough_;
    return 2 * std::max(enough_, in_grains(footprint_of(policy, kUnlimited).value_or(0) * spec_.partitions));
  }

  [[nodiscard]] std::optional<std::size_t> footprint_of(const PolicyChoice& policy,
                                                        std::size_t memory) const {
    if (!rules().knows_bytes()) return std::nullopt;
    std::size_t most = 0;
    for (std::size_t run = 0; run < jobs_.size() * seeds(); ++run)
      most = std::max(most, run_join(jobs_[run / seeds()],
                                     {&policy, memory, spec_.partitions, spec_.join.seed + run}, context_)
                                .footprint);
    return rounded(static_cast<double>(most) * scale_);
  }

  [[nodiscard]] std::size_t sizes_to_check() const {
    constexpr std::size_t kEventsToSpend = 5'000'000;
    constexpr std::size_t kMinSizes = 4;
    return std::max(kMinSizes, kEventsToSpend / (events_ + 1));
  }

  [[nodiscard]] double results_of(const PolicyChoice& policy, std::size_t memory) const {
    std::uint64_t results = 0;
    for (std::size_t run = 0; run < jobs_.size() * seeds(); ++run) {
      results += run_join(jobs_[run / seeds()],
                          {&policy, memory * grain_, spec_.partitions, spec_.join.seed + run}, context_)
                     .results;
    }
    return static_cast<double>(results) / static_cast<double>(seeds());
  }

  std::span<const JoinJob> jobs_;
  double scale_;
  const CompareSpec& spec_;
  offline::StopRule stop_;
  Context& context_;
  double exact_ = 0;
  std::size_t events_ = 0;
  std::size_t enough_ = 0;
  std::size_t grain_ = 1;
};

}  // namespace

bool sizing_has_time(const offline::StopRule& stop, Context& context) {
  if (!stop.is_overdue()) return true;
  context.note(
      message("`time-limit` cut the sizing short: each size reaches its recall, but a smaller one may too"));
  return false;
}

std::vector<Sizing> size_memory(std::span<const JoinJob> jobs, std::span<const OptimumSolver> solvers,
                                double scale, const CompareSpec& spec, Context& context) {
  const bool has_results =
      std::ranges::any_of(jobs, [](const JoinJob& job) { return job.exact.results > 0; });
  if (spec.target_recalls.empty() || !has_results) return {};
  const std::vector<PolicyChoice>& policies = jobs.front().policies;
  std::vector<std::vector<Sizing>> rows(policies.size() + 2);
  context.begin("sizing the memory", rows.size());
  std::atomic<std::size_t> rows_left = rows.size();
  const auto size_row = [&](std::size_t row) {
    // Rows that wait for a thread get as much of a time limit as those before them.
    const offline::StopRule stop =
        spec.bound.stop.with_share(static_cast<double>(usable_threads()) / static_cast<double>(rows_left--));
    const Sizer sizer(jobs, scale, spec, stop, context);
    if (row < policies.size()) {
      // The exact join ignores its limit, so no size says anything of it.
      if (policies[row].entry != &exact_join()) rows[row] = sizer.for_policy(policies[row]);
    } else if (row == policies.size()) {
      for (const BestTtl& best : best_ttls(jobs, solvers, spec.target_recalls, stop, context))
        rows[row].push_back(sizer.for_best_ttl(spec.target_recalls[rows[row].size()], best));
    } else if (!solvers.empty()) {
      rows[row] = sizer.for_optimum(solvers);
    }
    context.advance();
  };
  tbb::parallel_for(std::size_t{0}, rows.size(), size_row, tbb::simple_partitioner());

  std::vector<Sizing> sizings;
  for (std::size_t target = 0; target < spec.target_recalls.size(); ++target) {
    for (const std::vector<Sizing>& row : rows) {
      if (!row.empty()) sizings.push_back(row[target]);
    }
  }
  return sizings;
}

}  // namespace spillway
