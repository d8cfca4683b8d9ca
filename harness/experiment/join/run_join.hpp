#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/harness/experiment/join/archive_score.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/experiment/measures.hpp>

namespace spillway {

// With partitions, each memory figure is the sum of theirs.
struct RunOutcome {
  std::uint64_t results = 0;  // of the exact join
  ByTenth of_all{};           // those among them that the join of every row has too
  double importance = 0;
  // The sum over the results of their two tuples' mean completeness. Integrity is this over the exact
  // results.
  double complete_results = 0;
  std::uint64_t archive = 0;  // the tuples that met all of their partners
  std::size_t peak_memory = 0;
  double mean_memory = 0;
  std::size_t statistics_bytes = 0;
  double ns_per_event = 0;      // CPU time inside the operator
  std::size_t peak_tuples = 0;  // where `peak_memory` is in bytes too
  std::size_t footprint = 0;
  std::uint64_t wrong_results = 0;
  std::uint64_t unmatched = 0;
  std::uint64_t false_unmatched = 0;
  std::uint64_t unknown = 0;
  CellScore cells{};
  bool fits = true;  // if not, it outgrew its budget, and nothing else is set
};

inline constexpr std::uint64_t kNoPartner = UINT64_MAX;

// As in JoinJob.
struct ExactRecord {
  std::vector<std::uint64_t> first_partners{};
  std::vector<bool> is_unmatched{};
  ResultCells cells{};
};

// What is worked out only when asked for, since it takes time.
struct RunExtras {
  const LastPartners* archive = nullptr;
  bool worth = false;  // importance, complete results and the aggregate
  ExactRecord* record = nullptr;
};

// One pass over the trace, on the calling thread.
RunOutcome run_join(const JoinJob& job, const RunSetup& run, const Context& context, RunExtras extras = {});

RunOutcome run_exact_join(const JoinJob& job, const Context& context, RunExtras extras = {});

// Adds the scores that apply only under some rules. The trace's counts stand for `scale` times as many.
void score_rules(const JoinJob& job, const RunOutcome& outcome, double scale, Scores& scores);

}  // namespace spillway
