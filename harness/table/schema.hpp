// What a consumer asks of a table, and what the table says of itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/table/filter.hpp>

namespace spillway {

// One value that is wanted from each row, made of one column or several.
struct ColumnSelector {
  std::vector<std::string> columns{};  // none if it is not wanted
  std::string named_by{};              // the setting or place that names other columns, for messages
  bool is_optional = false;            // a table without it gives empty or missing values
  // The argument that its columns were split from, at commas. A table with a column of this name gives that
  // one.
  std::string whole{};
};

// RowLength is a number from no column: the bytes of the row's text, which must be requested too.
enum class ColumnType : std::uint8_t { Text, Number, Timestamp, Condition, RowLength };

struct ColumnRequest {
  ColumnType type = ColumnType::Text;
  ColumnSelector selector{};
  Filter condition{};  // for ColumnType::Condition, which gives the number 1 where a row meets it, else 0
};

// Padded rows have as many cells as the header, so that more can follow them.
enum class RowText : std::uint8_t { None, AsWritten, Padded };

struct TableRequest {
  std::vector<ColumnRequest> columns{};  // one at most is a time
  RowText row_text = RowText::None;
  bool wants_profiles = false;
};

// How a table is written, only to tell the user.
struct TableFormat {
  std::string name{};  // "csv", "jsonl", "parquet", or "arrow" for a table in memory
  std::optional<char> delimiter{};
  bool is_aligned = false;  // by runs of spaces
  bool has_header = false;
  std::size_t rows_above = 0;
  std::vector<std::string> layers{};  // what was undone, outermost first: "zstd", "UTF-16LE"
  bool has_durations = false;         // as its times, which are read as seconds
};

struct TableSchema {
  std::string name;                    // for messages
  std::vector<std::string> columns{};  // all that it has
  std::vector<bool> applies{};         // by filter: whether its column is among them
  bool has_time = false;
  bool time_is_calendar = false;
  TableFormat format{};
  std::vector<std::string> units{};  // by requested column: what follows its numbers

  // What messages count its rows by.
  [[nodiscard]] const char* row_noun() const {
    return format.name == "parquet" || counts_from_zero() ? "row" : "line";
  }
  // As data frames do.
  [[nodiscard]] bool counts_from_zero() const { return format.name == "arrow"; }
};

}  // namespace spillway
