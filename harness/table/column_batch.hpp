#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <spillway/harness/table/column_profile.hpp>
#include <spillway/harness/table/decimal.hpp>
#include <spillway/harness/table/text_column.hpp>

namespace spillway {

// It fills the arrays of the type that was asked for, and leaves the others empty.
struct Column {
  TextColumn texts{};
  std::vector<double> numbers{};  // NaN where missing
  // A time is the table's own number, or for a date whole nanoseconds.
  std::vector<std::int64_t> whole{};
  std::vector<std::int32_t> billionths{};
  // Where clocks went back, a local time names a second moment too, this many seconds later.
  std::vector<std::int32_t> repeats_after{};

  [[nodiscard]] Decimal time(std::size_t row) const { return {whole[row], billionths[row]}; }
};

struct RowFault {
  std::uint64_t line = 0;
  std::string column{};  // empty if the fault is the whole row's
  std::string why{};
  std::string text{};  // of the row, where rows were requested
};

// Some good rows of a table, in their order, and what became of the others between them.
struct ColumnBatch : std::enable_shared_from_this<ColumnBatch> {
  std::vector<Column> columns;  // as requested
  std::uint64_t first_line = 0;
  std::vector<std::uint32_t> line_offsets;  // by row
  std::vector<RowFault> faults;             // by line
  std::uint64_t filtered = 0;
  std::uint64_t untimed = 0;  // rows whose time is missing
  // On request only:
  TextColumn rows;                      // without their line ends
  std::vector<ColumnProfile> profiles;  // of all the table's columns

  [[nodiscard]] std::size_t size() const { return line_offsets.size(); }
  [[nodiscard]] std::uint64_t line(std::size_t row) const { return first_line + line_offsets[row]; }
};

// What became of the other rows goes with the last one.
void copy_rows(const ColumnBatch& from, std::size_t first, std::size_t end, ColumnBatch& to);

}  // namespace spillway
