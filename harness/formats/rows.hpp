#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// What the reader refuses to go past. docs/input.md lists the same.
inline constexpr std::size_t kMaxRowBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMaxColumns = 65'536;
inline constexpr std::size_t kMaxJsonDepth = 128;
// Every row has a cell for each JSON field, so objects keyed by identifiers would take quadratic room.
inline constexpr std::size_t kMaxUnaskedFields = 256;
// How far into a JSON file a field that was asked for is sought.
inline constexpr std::size_t kMaxBytesSearched = std::size_t{64} << 20U;

struct Row {
  std::string_view text;  // as in the file, without its line end
  std::uint32_t first_cell = 0;
  std::uint32_t cells = 0;
  std::uint32_t line = 0;  // counted from the chunk's first, which is 0
  std::uint32_t lines = 1;
  const char* fault = nullptr;  // why it could not be split, if so, as a format for message()
};

// A chunk of text, split into cells. The views point into that text or into `rewritten`.
struct Rows {
  std::vector<Row> rows;
  std::vector<std::string_view> cells;
  std::deque<std::string> rewritten;
  std::uint32_t lines = 0;
  std::uint32_t null_lines = 0;  // of JSON

  [[nodiscard]] std::span<const std::string_view> cells_of(const Row& row) const {
    return std::span(cells).subspan(row.first_cell, row.cells);
  }

  void clear() {
    rows.clear();
    cells.clear();
    rewritten.clear();
    lines = null_lines = 0;
  }
};

}  // namespace spillway
