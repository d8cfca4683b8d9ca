#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/core/support/wide.hpp>

namespace spillway {

// A memory limit as asked for: tuples, or a share of the exact join's peak.
struct MemorySize {
  std::uint64_t tuples = 0;
  Int128 billionths_of_percent = 0;

  // A share is rounded up.
  [[nodiscard]] std::size_t in_tuples(std::size_t peak) const;
};

// In the order given, each size once.
std::vector<std::size_t> sizes_in_tuples(std::span<const MemorySize> sizes, std::size_t peak);

// 1000, 10k, 25% or, where `row_bytes` is not zero, 2GB.
MemorySize parse_memory_size(std::string_view text, std::uint64_t row_bytes);

}  // namespace spillway
