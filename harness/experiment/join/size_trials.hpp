// Runs a policy at one size after another, for the searches that size its memory.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>

#include <spillway/harness/experiment/join/run_join.hpp>
#include <spillway/harness/experiment/join/sizing.hpp>

namespace spillway {

// The first size that passes is from `least` to `most`.
struct Bisection {
  std::size_t least;
  std::size_t most;
};

// `jobs` is the whole trace, or its samples, whose sizes are `scale` times too small.
struct SizeTrials {
  std::span<const JoinJob> jobs;
  double scale;
  const CompareSpec& spec;
  offline::StopRule stop;
  Context& context;

  double exact = 0;  // the results of them all
  std::size_t events = 0;
  std::size_t grain = 1;   // bytes are searched in steps of this many
  std::size_t enough = 0;  // in grains: with this, nothing need be shed

  SizeTrials(std::span<const JoinJob> all_jobs, double their_scale, const CompareSpec& their_spec,
             offline::StopRule rule, Context& caller);

  [[nodiscard]] const JoinRules& rules() const { return jobs.front().rules; }
  [[nodiscard]] bool has_time() const { return sizing_has_time(stop, context); }
  [[nodiscard]] std::size_t in_grains(std::size_t memory) const { return (memory + grain - 1) / grain; }
  [[nodiscard]] std::size_t scaled(std::size_t amount) const {
    return rounded(static_cast<double>(amount) * scale);
  }
  // Each sample has a seed of its own already.
  [[nodiscard]] std::size_t seeds() const { return scale > 1 ? 1 : spec.seeds; }

  // The counts of all jobs added up, with their greatest footprint. `seed` counts from the one that was
  // given.
  [[nodiscard]] RunOutcome run(const PolicyChoice& policy, std::size_t memory, std::size_t seed,
                               std::size_t tenths = kTenths) const;
  [[nodiscard]] std::optional<std::size_t> footprint_of(const PolicyChoice& policy, std::size_t memory) const;
  // In grains.
  [[nodiscard]] std::size_t enough_for(const PolicyChoice& policy) const;

  // `most` must pass, and still does. The two meet, after a size that does not, unless the time is spent.
  [[nodiscard]] Bisection bisect(std::size_t least, std::size_t most,
                                 const std::function<bool(std::size_t)>& passes) const;
};

// The share of the exact results that a recall of the join of every row comes to. Where late rows put that
// out of reach, it is the recall itself.
double recall_in_time(std::span<const JoinJob> jobs, double recall_of_all);

// The size to deploy for a target, from `least` up. `all` is the join of every row. `of_first_half` is the
// policy as it would be chosen from that half.
std::optional<Advice> advise_size(const SizeTrials& trials, const ByTenth& all, double target,
                                  const PolicyChoice& policy, std::size_t least,
                                  const PolicyChoice& of_first_half);

}  // namespace spillway
