#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/harness/experiment/bounds.hpp>

namespace spillway {

struct CompareSpec {
  std::size_t partitions = 1;
  std::uint64_t seed = 1;
  std::size_t seeds = 1;  // seed, seed + 1, ...
  bool finds_bounds = true;
  BoundSpec bound{};
  std::vector<double> target_recalls{};
};

}  // namespace spillway
