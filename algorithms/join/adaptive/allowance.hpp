// How the bytes that the policy may spend on its tables are shared among them.
#pragma once

#include <algorithm>
#include <cstddef>

#include <spillway/core/join/model.hpp>

namespace spillway::adaptive {

struct Allowance {
  std::size_t recent_keys = 0;
  std::size_t tally = 0;
  std::size_t probes = 0;
  std::size_t classes_on_trial = 0;
  std::size_t classes = 0;  // more, out of the tally's, once they have passed
  bool has_timetable = false;

  [[nodiscard]] std::size_t bytes() const { return recent_keys + tally + probes; }
};

// With the policy's notes on each tuple, the statistics come to 256 KiB + 64 bytes a tuple at most.
inline Allowance allowance_for(const JoinConfig& config, std::size_t tuples) {
  constexpr std::size_t kFixedBytes = std::size_t{212} << 10U;  // the timetable and the models have the rest
  constexpr std::size_t kMaxTuples = std::size_t{1} << 21U;
  constexpr std::size_t kPartsOfBudget = 6;
  const std::size_t fixed = std::min(kFixedBytes, config.budget.value_or(kUnlimited) / kPartsOfBudget);
  const std::size_t growing =
      std::min(tuples == kUnlimited ? 0 : tuples, kMaxTuples) * (config.split == Split::Even ? 16 : 32);
  return {.recent_keys = fixed * 3 / 32 + growing / 2,
          .tally = fixed * 25 / 32 + growing / 4,
          .probes = fixed / 8 + growing / 4,
          .classes_on_trial = fixed / 64,
          .classes = fixed / 6,
          .has_timetable = fixed == kFixedBytes};
}

}  // namespace spillway::adaptive
