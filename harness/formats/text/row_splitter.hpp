#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <spillway/harness/formats/cells/cell_batch.hpp>
#include <spillway/harness/formats/csv/csv_grid.hpp>
#include <spillway/harness/formats/jsonl/json_rows.hpp>
#include <spillway/harness/formats/text/later_rows.hpp>
#include <spillway/harness/table/column_batch.hpp>

namespace spillway {

// Rows that were no data.
struct PassedOver {
  std::uint64_t repeated_headers = 0;
  std::uint64_t other_headers = 0;
  std::uint64_t annotations = 0;
  std::uint64_t null_lines = 0;
  bool had_stray_bytes = false;
  std::string added_column{};  // of a later header

  void add(const PassedOver& later);
};

// Some whole rows of a file on their way to a batch.
struct TextChunk {
  std::string text;
  // The header that holds at its start and at its end; null for the file's first.
  std::shared_ptr<const RowLayout> layout_before;
  std::shared_ptr<const RowLayout> layout_after;
  CellBatch cells;
  std::uint32_t lines = 0;
  PassedOver passed;

  CsvGrid grid;
  Rows split;
  std::vector<const std::string_view*> first_cells;  // by row of `cells`
  std::deque<std::vector<std::string_view>> reordered;
};

// Finds the rows of data in a chunk, and their cells in the columns that are needed. Any number of threads
// may share it.
class RowSplitter {
 public:
  // Both must outlive it. Unless it `trusts_quotes`, it refuses one that seems to swallow rows.
  RowSplitter(const Dialect& dialect, const Binding& binding, RowText row_text, bool trusts_quotes);

  void split(TextChunk& chunk, std::vector<RowFault>& faults) const;

  // That of its padded rows, or empty.
  [[nodiscard]] std::string header() const;

 private:
  using Cells = std::span<const std::string_view>;

  bool split_as_grid(TextChunk& chunk) const;
  bool passes_over(const Row& row, Cells cells, TextChunk& chunk) const;
  bool is_sound(const Row& row, Cells cells, const RowLayout* layout, std::vector<RowFault>& faults) const;
  void add_row(const Row& row, Cells cells, TextChunk& chunk) const;
  std::string_view text_of(const Row& row, Cells cells, TextChunk& chunk) const;

  const Dialect& dialect_;
  const Binding& binding_;
  RowText row_text_;
  bool trusts_quotes_;
  LaterRows later_;
  std::size_t least_cells_;
  std::vector<FieldUse> uses_;
  std::string folder_text_;  // that ends each padded row
};

}  // namespace spillway
