#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/core/support/wide.hpp>
#include <spillway/harness/support/options.hpp>

namespace spillway {

// A memory limit as asked for: tuples or bytes, or a share of the exact join's peak.
struct MemorySize {
  std::uint64_t tuples = 0;
  Int128 billionths_of_percent = 0;

  // A share is rounded up.
  [[nodiscard]] std::size_t in_tuples(std::size_t peak) const;
};

// In the order given, each size once.
std::vector<std::size_t> sizes_in_tuples(std::span<const MemorySize> sizes, std::size_t peak);

// What one tuple takes, or 0 if that is not known.
std::uint64_t read_row_bytes(const Options& settings);
// 1000, 10k, 25% or, where that is known, 2GB.
std::vector<MemorySize> read_memory_sizes(const Options& settings, std::string_view usual);
// The same where the limit is in bytes, from `budget` or else `memory`.
std::vector<MemorySize> read_byte_sizes(const Options& settings, std::string_view usual);

}  // namespace spillway
