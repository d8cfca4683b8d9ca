#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/core/multi/stream_links.hpp>
#include <spillway/harness/formats/cells/column_binding.hpp>
#include <spillway/harness/formats/csv/csv_syntax.hpp>
#include <spillway/harness/formats/rows.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/batch_sink.hpp>
#include <spillway/harness/table/schema.hpp>

namespace spillway {

// How the input is written.
struct CsvStyle {
  CsvSyntax syntax{};
  std::string line_end{};
  std::string header{};                // as in the file; empty if it has none
  std::vector<std::string> columns{};  // with those at the end that have no name
  bool has_decimal_comma = false;
};

// What the writers of text formats share: rows that go to the output whole, with the input's line end.
class TextWriter : public BatchSink {
 public:
  TextWriter(TableSchema schema, std::string line_end, Output& output)
      : schema_(std::move(schema)), line_end_(std::move(line_end)), output_(output) {}

  void flush() final {
    output_.write(rows_);
    rows_.clear();
    output_.flush();
  }

  // Null for JSON.
  [[nodiscard]] virtual const CsvStyle* csv_style() const { return nullptr; }
  // That stream's rows of each result will be in this style, and not in the writer's own.
  virtual void convert_stream(std::size_t stream, const CsvStyle& style) = 0;

 protected:
  [[nodiscard]] const TableSchema& schema() const { return schema_; }
  std::string& rows() { return rows_; }
  static std::string prefix_of(std::size_t stream) { return "stream" + std::to_string(stream + 1) + "_"; }

  void end_row() {
    constexpr std::size_t kFlushBytes = 1U << 16U;
    for (const char letter : line_end_) rows_ += letter;
    if (rows_.size() >= kFlushBytes) flush();
  }

  // The source's own spelling of a column that was found in it, and its place.
  [[nodiscard]] std::pair<std::string, std::size_t> find_column(const std::string& column) const {
    const std::vector<std::string>& names = schema_.columns;
    const std::size_t at = TableColumns{schema_.name, names}.find(column).value_or(0);
    return {at < names.size() ? names[at] : column, at};
  }

  void require_new_column(const std::string& column, bool is_taken = false) const {
    if (is_taken || std::ranges::any_of(schema_.columns,
                                        [&](const std::string& name) { return same_name(name, column); }))
      refuse("{} already has a column {}; give the added one another name with `weight-column`", schema_.name,
             in_quotes(column));
  }

 private:
  TableSchema schema_;
  std::string line_end_;
  Output& output_;
  std::string rows_;
};

std::unique_ptr<BatchSink> make_csv_writer(const TableSchema& schema, CsvStyle style, Output& output);

std::unique_ptr<BatchSink> make_json_writer(const TableSchema& schema, std::string line_end, Output& output);

// Of some sources' own writers, by stream, the one that can write the rows of all: JSON if any is, and
// otherwise the first.
std::unique_ptr<BatchSink> join_writer(std::vector<std::unique_ptr<BatchSink>> writers);

// One for each of the style's columns.
std::span<const std::string_view> cells_of_row(std::string_view row, const CsvStyle& style, Rows& room);

std::string json_string(std::string_view text);

}  // namespace spillway
