#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/query/bound_spec.hpp>

namespace spillway {

namespace offline {
class StreamsProblem;
}  // namespace offline

// The optimum is between these two.
struct Range {
  double lower = 0;
  double upper = 0;
  std::size_t rounds = 0;

  [[nodiscard]] double gap() const { return upper > 0 ? 1 - lower / upper : 0; }
  [[nodiscard]] bool is_within(double wanted_gap) const { return gap() <= wanted_gap + 1e-12; }
};

struct Bound {
  std::size_t memory = 0;
  Range results{};
  std::optional<Range> importance{};
  std::optional<Range> complete_results{};  // integrity, times the exact results
  std::optional<double> archive_upper{};
  std::optional<Range> archive{};  // under Objective::Archive
};

// The mean of several bounds times `scale`, as the bound at `memory`.
Bound scaled_mean(std::span<const Bound> bounds, std::size_t memory, double scale);

// The offline optimum of one job, at any memory.
class OptimumSolver {
 public:
  OptimumSolver(const JoinJob& job, const BoundSpec& spec, std::size_t partitions, Context& context);

  // Gives nothing, and says why, where the method cannot cope. The schedule is the one for the archive metric
  // if that is the objective, else for importance if tuples have weights, else for integrity if they have
  // completeness, else for results. `share` is how much it may take of the time that is left.
  std::optional<Bound> at(std::size_t memory, offline::Schedule* schedule = nullptr, double share = 1) const;
  // For the sizes that have one.
  [[nodiscard]] std::vector<Bound> at_each(std::span<const std::size_t> memories, double share = 1) const;
  // Every size from 0 to the first that loses nothing, or to the exact join's peak if that is more. In bytes,
  // with more than two streams or for the archive metric, fifty even steps up to that peak.
  [[nodiscard]] std::vector<Bound> curve() const;
  // `flow_effort` is as in offline::SolveOptions.
  [[nodiscard]] std::optional<Range> results_at(std::size_t memory, double flow_effort) const;

  [[nodiscard]] const offline::Problem& problem() const { return counted_; }

  // What the operator makes of a schedule: its results, and each other measure that applies.
  [[nodiscard]] Bound replay(const offline::Schedule& schedule, std::size_t memory) const;

 private:
  [[nodiscard]] bool seeks_archive() const { return job_.objective == Objective::Archive; }
  [[nodiscard]] bool has_archive_limit() const { return !streams_ && !counted_.is_sized(); }
  [[nodiscard]] offline::Limits limits(std::size_t memory) const;
  [[nodiscard]] std::optional<Range> solve(const offline::Problem& problem, std::size_t memory,
                                           offline::Schedule* schedule,
                                           const offline::SolveOptions& options) const;
  [[nodiscard]] offline::SolveOptions with_share_of_time(double share) const;
  [[nodiscard]] Bound from_neighbours(std::size_t memory, std::span<const std::optional<Bound>> solved) const;
  [[nodiscard]] std::vector<Range> curve_of(const offline::Problem& problem, std::size_t most_memory,
                                            double share) const;

  const JoinJob& job_;
  std::size_t partitions_;
  Context& context_;
  offline::SolveOptions options_;
  offline::Problem counted_;                                // empty for more than two streams
  std::shared_ptr<const offline::StreamsProblem> streams_;  // for those
  // What else is maximised, each with its place in a bound.
  std::vector<std::pair<std::optional<Range> Bound::*, offline::Problem>> objectives_;
};

// The job laid out for the solvers. Throws UserError if it has too many events.
offline::Problem problem_of(const JoinJob& job, std::span<const double> weights = {},
                            offline::PairWorth pair_worth = offline::PairWorth::Smaller);

}  // namespace spillway
