#pragma once

#include <cmath>
#include <cstdint>

namespace spillway {

inline std::uint64_t rounded(double value) { return static_cast<std::uint64_t>(std::llround(value)); }

}  // namespace spillway
