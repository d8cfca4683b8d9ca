#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/table/schema.hpp>

namespace spillway {

// A table's own columns, and after them those of its folders.
struct TableColumns {
  std::string table;  // for messages
  std::vector<std::string> names{};
  std::size_t named = 0;  // of its own, up to the last that has a name
  std::vector<std::string> folder_values{};
  std::string advice{};  // for a column that it lacks

  [[nodiscard]] std::size_t own() const { return names.size() - folder_values.size(); }
  // All but the nameless ones at the end of its own.
  [[nodiscard]] std::vector<std::size_t> listed() const;
  // Exact spelling wins over a match of case and spaces; a number names a column that no name does.
  // Throws UserError if two columns fit equally.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view wanted) const;
};

// numpy and gnuplot write the header as a comment: "# time,key".
bool is_named(std::string_view cell, std::string_view name);

struct BoundColumn {
  ColumnRequest request;
  std::vector<std::size_t> cells;  // none if it is absent
};

// Where a request's columns are in a table.
struct Binding {
  // Throws UserError if a column that is not optional is absent.
  Binding(TableColumns own, const InputFile& file, const ReadOptions& options, const TableRequest& request);

  TableColumns table;
  std::vector<BoundColumn> columns;
  std::vector<BoundColumn> filters;  // those that apply
  std::vector<bool> applies;         // by filter
  std::vector<std::size_t> time;
  std::vector<std::size_t> styled;    // that are read as numbers or dates
  std::vector<std::size_t> required;  // of its own
  std::vector<std::size_t> used;      // of its own, the optional ones too
  std::vector<std::size_t> needed;    // the same, or all of its own if they are to be profiled
};

}  // namespace spillway
