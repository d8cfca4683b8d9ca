#include <fmt/core.h>

#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/support/csv_text.hpp>

namespace spillway {
namespace {

class CsvWriter final : public TextWriter {
 public:
  CsvWriter(const TableSchema& schema, CsvStyle style, Output& output)
      : TextWriter(schema, style.line_end, output), style_(std::move(style)) {}

  void begin_pairs() override { write_pair_header(false); }
  void begin_outer_pairs() override { write_pair_header(true); }

  void write_outer_pair(std::string_view left, std::string_view right, std::string_view match) override {
    for (const std::string_view row : {left, right}) {
      for (std::size_t column = 0; row.empty() && column < style_.columns.size(); ++column) add_cell("");
      if (!row.empty()) (rows() += row) += style_.syntax.delimiter;
    }
    rows() += match;
    end_row();
  }

  void write_pair(std::string_view left, std::string_view right) override {
    ((rows() += left) += style_.syntax.delimiter) += right;
    end_row();
  }

  void begin_weighted(const std::string& column) override {
    require_new_column(column);
    if (style_.header.empty()) return;
    (rows() += style_.header) += style_.syntax.delimiter;
    add_cell(column);
    end_cells();
  }

  void write_weighted(std::string_view row, double weight) override {
    if (std::exchange(weight_, weight) != weight) weight_text_ = format_number(weight);
    write_pair(row, weight_text_);
  }

  void begin_fields(std::span<const OutputField> fields) override {
    for (const OutputField& field : fields) add_cell(field.name);
    end_cells();
  }

  void write_fields(std::span<const OutputField> fields) override {
    for (const OutputField& field : fields) add_cell(field.is_text ? inert_text(field.value) : field.value);
    end_cells();
  }

  [[nodiscard]] std::string format_number(double number) const override {
    std::string text = fmt::format("{}", number);
    if (style_.has_decimal_comma) std::ranges::replace(text, '.', ',');
    return text;
  }

 private:
  void write_pair_header(bool has_match) {
    if (style_.header.empty()) return;
    for (const std::string prefix : {"left_", "right_"}) {
      for (const std::string& column : style_.columns) add_cell(prefix + column);
    }
    if (has_match) add_cell("match");
    end_cells();
  }

  void add_cell(std::string_view text) {
    append_cell(rows(), text, style_.syntax);
    rows() += style_.syntax.delimiter;
  }
  void end_cells() {
    rows().pop_back();
    end_row();
  }

  CsvStyle style_;
  double weight_ = 0;
  std::string weight_text_;
};

}  // namespace

std::unique_ptr<BatchSink> make_csv_writer(const TableSchema& schema, CsvStyle style, Output& output) {
  return std::make_unique<CsvWriter>(schema, std::move(style), output);
}

void append_cell(std::string& row, std::string_view text, const CsvSyntax& syntax) {
  const auto is_special = [&](char c) { return c == '\r' || syntax.may_be_escaped(c); };
  const bool is_plain =
      std::ranges::none_of(text, is_special) && trimmed(text) == text && !(text.empty() && syntax.is_aligned);
  const bool only_escapes = syntax.quote == CsvSyntax::kNone && syntax.escape != CsvSyntax::kNone;
  const char quote = syntax.quote == CsvSyntax::kNone ? '"' : syntax.quote;
  if (!is_plain && !only_escapes) row += quote;
  for (const char c : is_plain ? "" : text) {
    if (only_escapes ? syntax.may_be_escaped(c) : c == quote || c == syntax.escape)
      row += only_escapes ? syntax.escape : c;
    row += c;
  }
  if (is_plain) row += text;
  if (!is_plain && !only_escapes) row += quote;
}

}  // namespace spillway
