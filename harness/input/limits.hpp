// What the reader refuses to go past. docs/input.md lists the same.
#pragma once

#include <cstddef>

namespace spillway {

inline constexpr std::size_t kMostRowBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMostColumns = 65'536;
inline constexpr std::size_t kMostJsonDepth = 128;

}  // namespace spillway
