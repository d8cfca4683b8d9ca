#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace spillway {

inline constexpr std::int64_t kMissingTime = INT64_MIN;

// One column of some rows. A format that has typed values may give those rather than their text.
struct CellColumn {
  std::vector<std::string_view> texts;
  std::string_view buffer;          // in which most of them lie
  std::vector<double> numbers;      // finite, or NaN where missing
  std::vector<std::int64_t> times;  // whole numbers, or for dates nanoseconds
};

// What a format hands to a CellParser, which uses it up.
struct CellBatch {
  std::vector<CellColumn> columns;   // by the table's, though only those in use are filled
  std::vector<std::uint32_t> lines;  // by row, from the batch's first
  CellColumn rows;                   // whole, on request
};

}  // namespace spillway
