#include <algorithm>
#include <numeric>

#include <spillway/baselines/offline/archive_bound.hpp>
#include <spillway/baselines/offline/closure/archive_optimum.hpp>
#include <spillway/baselines/offline/closure/streams_optimum.hpp>
#include <spillway/baselines/offline/curve.hpp>
#include <spillway/baselines/offline/parallel.hpp>
#include <spillway/harness/experiment/join/optimum_solver.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

offline::SolveOptions options_of(const BoundSpec& spec, const Context& context) {
  offline::SolveOptions options{spec.method, spec.stop};
  options.stop.check = [&context] { context.check(); };
  return options;
}

void add_scaled(Range& sum, const Range& range, double scale) {
  sum = {sum.lower + range.lower * scale, sum.upper + range.upper * scale,
         std::max(sum.rounds, range.rounds)};
}

void add_scaled(std::optional<Range>& sum, const std::optional<Range>& range, double scale) {
  if (range) add_scaled(sum ? *sum : sum.emplace(), *range, scale);
}

void require_solvable(const JoinJob& job) {
  if (job.trace.events.size() > offline::kMaxEvents)
    refuse("the optimum takes fewer than 2^32 events; use `sample-keys` or `no-bound`");
}

offline::Variant variant_of(const JoinJob& job) {
  const std::size_t key_bytes = job.links ? bytes_per_key(*job.links) : bytes_per_key(job.rules.outer);
  return {job.rules.match, job.costs, job.rules.limit_on == LimitOn::Footprint ? key_bytes : 0};
}

Range range_of(offline::Optimum optimum, offline::Schedule* schedule) {
  if (schedule != nullptr) *schedule = std::move(optimum.schedule);
  return {optimum.lower, optimum.upper, optimum.rounds};
}

}  // namespace

offline::Problem problem_of(const JoinJob& job, std::span<const double> weights,
                            offline::PairWorth pair_worth) {
  require_solvable(job);
  if (!weights.empty() && job.exact.results >= offline::kMaxWeightedResults) {
    refuse(
        "the optimum for importance or integrity takes fewer than 2^33 results; use `sample-keys` or "
        "`no-bound`");
  }
  return offline::make_problem(job.trace.events, job.interval, job.step, job.counted_from, weights,
                               pair_worth, variant_of(job));
}

Bound scaled_mean(std::span<const Bound> bounds, std::size_t memory, double scale) {
  const double each = scale / static_cast<double>(bounds.size());
  Bound mean{memory};
  for (const Bound& bound : bounds) {
    add_scaled(mean.results, bound.results, each);
    add_scaled(mean.importance, bound.importance, each);
    add_scaled(mean.complete_results, bound.complete_results, each);
    add_scaled(mean.archive, bound.archive, each);
    if (bound.archive_upper)
      mean.archive_upper = mean.archive_upper.value_or(0) + *bound.archive_upper * each;
  }
  return mean;
}

OptimumSolver::OptimumSolver(const JoinJob& job, const BoundSpec& spec, std::size_t partitions,
                             Context& context)
    : job_(job),
      partitions_(partitions),
      context_(context),
      options_(options_of(spec, context)),
      counted_(job.links ? offline::Problem{} : problem_of(job)) {
  require_solvable(job);
  if (job.links)
    streams_ = std::make_shared<offline::StreamsProblem>(
        offline::StreamsJoin{job.trace.events, *job.links, job.counted_from}, variant_of(job), options_.stop);
  if (job.exact.complete_results) {
    objectives_.emplace_back(&Bound::complete_results, problem_of(job, job.trace.numbers(role::kCompleteness),
                                                                  offline::PairWorth::Mean));
  }
  if (job.exact.importance)
    objectives_.emplace_back(&Bound::importance, problem_of(job, job.counted_weights));
}

// Each partition halves its own share, so the left side may get more than half of the whole.
offline::Limits OptimumSolver::limits(std::size_t memory) const {
  offline::Limits sum{job_.split, {}};
  for (std::size_t partition = 0; partition < partitions_; ++partition) {
    const auto part = offline::Limits::of(even_share(memory, partitions_, partition), job_.split);
    for (const Side side : kSides) sum.per_side[side] += part.per_side[side];
  }
  return sum;
}

std::optional<Range> OptimumSolver::solve(const offline::Problem& problem, std::size_t memory,
                                          offline::Schedule* schedule,
                                          const offline::SolveOptions& options) const {
  try {
    return range_of(
        streams_ ? streams_->solve(memory, options.stop) : offline::solve(problem, limits(memory), options),
        schedule);
  } catch (const offline::TooLarge&) {
    context_.note(
        message("no bound at memory {}: one piece of the trace needs over {} arcs, which is too many for "
                "`method` flow; leave that out",
                memory, with_commas(offline::kMaxArcs)));
    return std::nullopt;
  }
}

std::optional<Range> OptimumSolver::results_at(std::size_t memory, double flow_effort) const {
  // A search takes a dozen sizes or so.
  offline::SolveOptions options = with_share_of_time(1.0 / 8);
  options.flow_effort = flow_effort;
  return solve(counted_, memory, nullptr, options);
}

offline::SolveOptions OptimumSolver::with_share_of_time(double share) const {
  offline::SolveOptions options = options_;
  options.stop = options.stop.with_share(share);
  return options;
}

std::optional<Bound> OptimumSolver::at(std::size_t memory, offline::Schedule* schedule, double share) const {
  const offline::StopRule whole = options_.stop.with_share(share);
  auto problems_left = static_cast<double>(objectives_.size() + (seeks_archive() ? 2 : 1));
  const auto solve_next = [&](const offline::Problem& problem) {
    offline::SolveOptions options = options_;
    options.stop = whole.with_share(1 / problems_left--);
    return solve(problem, memory, schedule, options);
  };
  const std::optional<Range> results = solve_next(counted_);
  if (!results) return std::nullopt;
  Bound bound{memory, *results};
  for (const auto& [place, problem] : objectives_) {
    bound.*place = solve_next(problem);
    if (!(bound.*place)) return std::nullopt;
  }
  if (seeks_archive()) {
    bound.archive = range_of(offline::solve_archive(counted_, limits(memory), whole), schedule);
    bound.archive_upper = bound.archive->upper;
  } else if (has_archive_limit()) {
    bound.archive_upper = static_cast<double>(offline::archive_upper_bound(counted_, limits(memory)));
  }
  return bound;
}

// A schedule fits any larger memory too, and an upper end holds for any smaller one.
Bound OptimumSolver::from_neighbours(std::size_t memory, std::span<const std::optional<Bound>> solved) const {
  const auto loosest = [](std::optional<double> exact) {
    return exact ? std::optional(Range{0, *exact}) : std::nullopt;
  };
  Bound bound{memory,
              {0, offline::at_least(job_.exact.results)},
              loosest(job_.exact.importance),
              loosest(job_.exact.complete_results)};
  const auto events = static_cast<double>(job_.trace.events.size());
  if (has_archive_limit()) bound.archive_upper = events;
  if (seeks_archive()) bound.archive = Range{static_cast<double>(job_.exact.alone), events};
  for (const std::optional<Bound>& known : solved) {
    if (!known) continue;
    const Bound& other = *known;
    const auto narrow = [&](Range& range, const Range& by) {
      if (other.memory <= memory) range.lower = std::max(range.lower, by.lower);
      if (other.memory >= memory) range.upper = std::min(range.upper, by.upper);
    };
    narrow(bound.results, other.results);
    if (bound.archive && other.archive) {
      narrow(*bound.archive, *other.archive);
      bound.archive_upper = bound.archive->upper;
    }
    for (const auto& [place, problem] : objectives_) {
      std::optional<Range>& range = bound.*place;
      const std::optional<Range>& by = other.*place;
      if (range && by) narrow(*range, *by);
    }
  }
  return bound;
}

std::vector<Bound> OptimumSolver::at_each(std::span<const std::size_t> memories, double share) const {
  // A long trace keeps the threads busy with one size, and several at once would multiply its memory.
  constexpr std::size_t kMaxEventsAtOnce = 2'000'000;
  context_.begin("finding the optimum", memories.size());
  const bool takes_turns = job_.trace.events.size() > kMaxEventsAtOnce || options_.stop.deadline;
  std::vector<std::optional<Bound>> found(memories.size());
  std::vector<std::size_t> skipped;
  std::vector<std::size_t> rising(memories.size());
  std::iota(rising.begin(), rising.end(), 0U);
  std::ranges::stable_sort(rising, {}, [&](std::size_t index) { return memories[index]; });
  const auto find = [&](std::size_t turn) {
    const std::size_t index = rising[turn];
    // The least size with any memory is always solved, so that the others have a schedule.
    if (turn > 0 && memories[rising[turn - 1]] > 0 && options_.stop.is_overdue()) {
      skipped.push_back(index);
    } else {
      const auto size = static_cast<double>(memories.size());
      found[index] = at(memories[index], nullptr, share / (size - share * static_cast<double>(turn)));
    }
    context_.advance();
  };
  if (takes_turns) {
    for (std::size_t turn = 0; turn < found.size(); ++turn) find(turn);
  } else {
    for_each_in_parallel(found.size(), find);
  }
  for (const std::size_t index : skipped) found[index] = from_neighbours(memories[index], found);
  if (!skipped.empty())
    context_.note(
        message("`time-limit` passed before every size was solved, so some are bounded only by the others"));
  std::vector<Bound> bounds;
  for (const std::optional<Bound>& bound : found) {
    if (bound) bounds.push_back(*bound);
  }
  return bounds;
}

std::vector<Range> OptimumSolver::curve_of(const offline::Problem& problem, std::size_t most_memory,
                                           double share) const {
  const auto show_progress = [&](std::size_t done, std::size_t sizes) {
    if (done == 1) context_.begin("tracing the curve", sizes);
    context_.advance();
    context_.check();
  };
  offline::Curve curve;
  try {
    curve = offline::trace_curve(problem, job_.split, most_memory, with_share_of_time(share), show_progress);
  } catch (const offline::TooLarge&) {
    refuse("this trace is too large for an exact curve; leave out `method` flow");
  }
  if (curve.sizes_solved < curve.by_memory.size()) {
    context_.note(
        message("{} sizes were bracketed, and the others are bounded by their neighbours; name one with "
                "`memory`, without `curve`, for a closer bracket",
                curve.sizes_solved));
  }
  std::vector<Range> ranges;
  ranges.reserve(curve.by_memory.size());
  for (const offline::Optimum& point : curve.by_memory)
    ranges.push_back({point.lower, point.upper, point.rounds});
  return ranges;
}

std::vector<Bound> OptimumSolver::curve() const {
  const std::size_t peak = job_.exact.peak_of(job_.rules);
  const std::size_t most = job_.split == Split::Even ? 2 * peak : peak;
  if (job_.rules.limits_bytes() || streams_ || seeks_archive()) {
    constexpr std::size_t kSteps = 50;
    std::vector<std::size_t> sizes;
    for (std::size_t step = 0; step <= kSteps; ++step)
      sizes.push_back(static_cast<std::size_t>(Uint128{most} * step / kSteps));
    sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
    return at_each(sizes);
  }
  auto curves_left = static_cast<double>(objectives_.size() + 1);
  const std::vector<Range> results = curve_of(counted_, most, 1 / curves_left--);
  std::vector<Bound> bounds;
  for (std::size_t memory = 0; memory <= most; ++memory) {
    bounds.push_back({memory, results[memory]});
    if (memory >= peak && results[memory].lower == static_cast<double>(job_.exact.results)) break;
  }
  for (const auto& [place, problem] : objectives_) {
    const std::vector<Range> ranges = curve_of(problem, most, 1 / curves_left--);
    for (Bound& bound : bounds) bound.*place = ranges[bound.memory];
  }
  return bounds;
}

Bound OptimumSolver::replay(const offline::Schedule& schedule, std::size_t memory) const {
  const auto made = [&](const offline::Problem& problem) {
    const double value = streams_ ? offline::at_most(streams_->replay(schedule, memory, options_.stop))
                                  : offline::replay(problem, schedule, limits(memory));
    return Range{value, value};
  };
  Bound bound{memory, made(counted_)};
  for (const auto& [place, problem] : objectives_) bound.*place = made(problem);
  if (seeks_archive()) {
    const auto complete = static_cast<double>(offline::replay_archive(counted_, schedule, limits(memory)));
    bound.archive = Range{complete, complete};
  }
  return bound;
}

}  // namespace spillway
