// A join's recall, from a random sample of its keys. docs/operating.md gives the formulas.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace spillway {

// The results of some of the sampled keys.
struct ResultTally {
  std::uint64_t exact = 0;
  std::uint64_t kept = 0;
};

struct RecallInterval {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct RecallEstimate {
  double key_share = 0;
  double effective_keys = 0;
  std::optional<RecallInterval> recall{};  // none if the keys are too few
};

// Each key is in one of the groups, by chance. `all_kept` counts the results of every key, where that is
// known.
RecallEstimate estimate_recall(std::span<const ResultTally> groups, double key_share,
                               std::optional<std::uint64_t> all_kept);

// For the summary.
std::string describe(const RecallEstimate& estimate);

}  // namespace spillway
