#pragma once

#include <span>
#include <string>
#include <string_view>

#include <spillway/harness/input/numbers.hpp>
#include <spillway/harness/input/table_file.hpp>
#include <spillway/harness/support/output.hpp>

namespace spillway {

// Writes rows to standard output in the form of the input: its separator and line end, or JSON Lines. The
// output only ever gets whole rows.
class RowWriter {
 public:
  // A cell of a row that is made here.
  struct Field {
    std::string name;
    std::string value{};  // empty if it has none
    bool is_text = false;
  };

  // The file must not have been read from.
  RowWriter(const TableFile& file, DecimalMark mark);

  void begin_pairs();
  void write_pair(std::string_view left, std::string_view right);

  // Throws UserError if the input has such a column.
  void begin_weighted(const std::string& column);
  void write_weighted(std::string_view row, double weight);

  void begin_fields(std::span<const Field> fields);
  void write_fields(std::span<const Field> fields);
  [[nodiscard]] std::string spell(double number) const;

  void flush();

 private:
  void add_cell(std::string_view text);
  void add_members(std::string_view object, std::string_view prefix);
  void end_row();
  [[noreturn]] void refuse_weight_column() const;

  const Dialect& dialect_;
  std::string input_name_;
  std::string line_end_;
  bool has_decimal_comma_;
  std::string weight_column_;
  std::string weight_key_;  // as JSON
  double weight_ = 0;
  std::string weight_text_;  // what follows a row of that weight
  std::string rows_;
  Output output_;
};

// As one cell of CSV, which reads back as the same text.
std::string csv_cell(std::string_view text, char delimiter);

}  // namespace spillway
