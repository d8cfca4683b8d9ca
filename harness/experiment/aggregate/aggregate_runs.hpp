// Runs samplers over the seeds, and sums up their scores.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/core/support/moments.hpp>
#include <spillway/harness/experiment/aggregate/query_network.hpp>

namespace spillway {

inline constexpr std::size_t kMaxGroupsListed = 50;

// One sampler at one load on one statistic of one query, over the seeds.
struct AggregateRun {
  std::string policy;
  double load = 1;
  std::size_t query = 0;
  std::size_t statistic = 0;
  bool is_by_time = false;  // its means, and those that it is scored against
  Scores scores{};
  std::optional<double> best_theta_gain{};
  std::uint64_t answers = 0;
  std::uint64_t intervals = 0;
  std::uint64_t intervals_that_hold = 0;
  std::vector<GroupScore> groups{};    // the worst first, and kMaxGroupsListed at most
  std::optional<WorstWindow> worst{};  // in any seed

  // Its intervals hold the exact answer clearly less often than they claim.
  [[nodiscard]] bool undercovers() const;
  // It may then miss the exact answers for the right reason.
  [[nodiscard]] bool covers_truth() const { return scores["true_coverage"] >= 0.9; }
  // As undercovers(), but an answer with no interval is a miss, as in the measure `coverage`.
  [[nodiscard]] bool has_low_coverage() const;
};

// The share of its tuples that each filter and query took.
struct Placement {
  std::string policy;
  double load = 1;
  std::vector<Moments> rates{};
};

struct SamplerAtLoad {
  const SamplerChoice* policy;
  double load;
  std::vector<AggregateRun> runs{};  // by query, and then by statistic
  std::vector<Moments> rates{};      // by node of a query file's plan
};

// Fills in each one's runs and rates. `network` is null without a query file.
void run_samplers(const AggregateJob& job, const QueryNetwork* network, std::span<SamplerAtLoad> cases,
                  bool shows_progress, Context& context);

}  // namespace spillway
