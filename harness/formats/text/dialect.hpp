#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/cells/column_binding.hpp>
#include <spillway/harness/formats/csv/csv_syntax.hpp>

namespace spillway {

// How a file lays out its table.
struct Dialect {
  bool is_json = false;
  CsvSyntax syntax{};
  bool has_header = false;
  TableColumns columns{};             // without a header they are named 1, 2, 3, ...
  std::string header{};               // as in the file
  std::size_t rows_above = 0;         // titles and comments
  std::vector<std::string> titles{};  // those rows, if a header was sought among them
  std::vector<std::string> units{};   // the cells of the rows of units below the header
  std::size_t unit_rows = 0;
  std::string first_unit_row{};
  bool may_have_unit_rows = false;  // no row so far can tell
  std::size_t data_offset = 0;      // the byte at which the data starts
  std::uint64_t data_line = 1;
  bool has_more_fields = false;  // of JSON, past kMaxUnaskedFields
};

// The columns that are asked for. The row that has them is the header.
struct WantedNames {
  WantedNames() = default;
  WantedNames(const InputFile& file, const ReadOptions& options, const TableRequest& request);

  [[nodiscard]] bool has(std::string_view column) const;

  std::vector<std::string> names;
  std::vector<std::string> optional_names;  // that are used where a file has them
  std::vector<std::string> whole_names;     // that are used in place of their parts, where a file has them
  bool has_typed = false;                   // some must be a time or a number
};

// Settles the dialect from a file's first whole lines. `name` is for messages.
Dialect find_dialect(std::string& start, const ReadOptions& options, const WantedNames& wanted,
                     const std::string& name);

}  // namespace spillway
