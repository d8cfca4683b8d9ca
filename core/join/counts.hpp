#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct JoinCounts {
  std::uint64_t events = 0;
  std::uint64_t results = 0;
  std::uint64_t shed = 0;
  std::uint64_t late = 0;  // events ignored because their time had passed
  std::uint64_t steps = 0;
  std::uint64_t held_over_steps = 0;  // the sum of the tuples held after each step
  std::size_t peak_memory = 0;
  // Of an outer join's tuples that made no pair: those that expired, and those that were shed.
  std::uint64_t unmatched = 0;
  std::uint64_t unknown = 0;
  // Where tuples have sizes.
  std::size_t peak_bytes = 0;
  double bytes_over_steps = 0;
  std::size_t peak_footprint = 0;

  [[nodiscard]] double mean_memory() const {
    return steps == 0 ? 0 : static_cast<double>(held_over_steps) / static_cast<double>(steps);
  }

  void count_step(std::size_t held) {
    ++steps;
    if (held > peak_memory) [[unlikely]]
      peak_memory = held;
    held_over_steps += held;
  }

  void count_bytes(std::size_t bytes, std::size_t footprint) {
    peak_bytes = std::max(peak_bytes, bytes);
    bytes_over_steps += static_cast<double>(static_cast<std::int64_t>(bytes));
    peak_footprint = std::max(peak_footprint, footprint);
  }

  void serialize(StateArchive& archive) {
    archive(events, results, shed, late, steps, held_over_steps, peak_memory, unmatched, unknown, peak_bytes,
            bytes_over_steps, peak_footprint);
  }
};

}  // namespace spillway
