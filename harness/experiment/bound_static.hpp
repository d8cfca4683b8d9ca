#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <spillway/harness/experiment/memory_size.hpp>
#include <spillway/harness/input/read_options.hpp>
#include <spillway/harness/input/trace.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

struct Relation {
  std::string operand;
  Wanted key;
};

struct StaticSpec {
  std::vector<Relation> relations{};
  ReadOptions read{};
  std::vector<MemorySize> memories{};  // shares are of all rows
  std::string keep_path{};             // needs exactly one size
  std::uint64_t seed = 1;
};

struct StaticBounds {
  InputCounts input;
  std::size_t relations = 0;
  std::size_t keys = 0;
  std::uint64_t exact_results = 0;
  std::vector<std::size_t> memories{};
  // The results for each number of rows kept, up to the largest size or to all rows, whichever is less.
  std::vector<std::uint64_t> optimum{};
  std::vector<std::uint64_t> greedy{};
  std::vector<std::uint64_t> random{};
};

StaticBounds bound_static(const StaticSpec& spec, Console& console);

}  // namespace spillway
