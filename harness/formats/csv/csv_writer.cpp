#include <fmt/core.h>

#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/formats/text_writer.hpp>
#include <spillway/harness/support/csv_text.hpp>

namespace spillway {
namespace {

class CsvWriter final : public TextWriter {
 public:
  CsvWriter(const TableSchema& schema, CsvStyle style, Output& output)
      : TextWriter(schema, style.line_end, output), style_(std::move(style)) {}

  [[nodiscard]] const CsvStyle* csv_style() const override { return &style_; }
  void convert_stream(std::size_t stream, const CsvStyle& style) override {
    styles_[stream] = style;
    converts_right_ = styles_[1].syntax != style_.syntax;
  }

  void begin_pairs() override { write_pair_header(false); }
  void begin_outer_pairs() override { write_pair_header(true); }

  void write_outer_pair(std::string_view left, std::string_view right, std::string_view match) override {
    add_row(left, style_);
    add_row(right, styles_[1]);
    rows() += match;
    end_row();
  }

  void write_pair(std::string_view left, std::string_view right) override {
    if (converts_right_) {
      add_row(left, style_);
      add_row(right, styles_[1]);
      return end_cells();
    }
    ((rows() += left) += style_.syntax.delimiter) += right;
    end_row();
  }

  void begin_members(std::size_t streams) override {
    if (std::ranges::all_of(std::span(styles_).first(streams),
                            [](const CsvStyle& style) { return style.header.empty(); }))
      return;
    for (std::size_t stream = 0; stream < streams; ++stream) {
      for (const std::string& column : styles_[stream].columns) add_cell(prefix_of(stream) + column);
    }
    end_cells();
  }

  void write_members(std::span<const std::string> members) override {
    for (std::size_t stream = 0; stream < members.size(); ++stream) add_row(members[stream], styles_[stream]);
    end_cells();
  }

  void begin_weighted(const std::string& column) override {
    require_new_column(column);
    if (style_.header.empty()) return;
    (rows() += style_.header) += style_.syntax.delimiter;
    add_cell(column);
    end_cells();
  }

  void begin_reweighted(const std::string& column) override {
    replaced_ = find_column(column).second;
    if (style_.header.empty()) return;
    rows() += style_.header;
    end_row();
  }

  void write_weighted(std::string_view row, double weight) override {
    if (std::exchange(weight_, weight) != weight) weight_text_ = format_number(weight);
    if (!replaced_) return write_pair(row, weight_text_);
    const std::span<const std::string_view> cells = cells_of_row(row, style_, split_);
    for (std::size_t at = 0; at < cells.size(); ++at) add_cell(at == replaced_ ? weight_text_ : cells[at]);
    end_cells();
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
    if (style_.header.empty() && styles_[1].header.empty()) return;
    for (const std::string& column : style_.columns) add_cell("left_" + column);
    for (const std::string& column : styles_[1].columns) add_cell("right_" + column);
    if (has_match) add_cell("match");
    end_cells();
  }

  void add_row(std::string_view row, const CsvStyle& style) {
    if (!row.empty() && style.syntax == style_.syntax) {
      (rows() += row) += style_.syntax.delimiter;
      return;
    }
    for (const std::string_view cell : cells_of_row(row, style, split_)) add_cell(cell);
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
  std::vector<CsvStyle> styles_ = std::vector<CsvStyle>(kMaxStreams, style_);  // by stream
  bool converts_right_ = false;
  Rows split_;
  std::optional<std::size_t> replaced_;  // the column that takes the weight
  double weight_ = 0;
  std::string weight_text_;
};

}  // namespace

std::unique_ptr<BatchSink> make_csv_writer(const TableSchema& schema, CsvStyle style, Output& output) {
  return std::make_unique<CsvWriter>(schema, std::move(style), output);
}

std::unique_ptr<BatchSink> join_writer(std::vector<std::unique_ptr<BatchSink>> writers) {
  const auto writer_of = [&](std::size_t stream) -> TextWriter& {
    return dynamic_cast<TextWriter&>(*writers[stream]);
  };
  std::size_t chosen = 0;
  for (std::size_t stream = 1; stream < writers.size(); ++stream) {
    if (writer_of(stream).csv_style() == nullptr) chosen = stream;
  }
  for (std::size_t stream = 0; stream < writers.size(); ++stream) {
    if (const CsvStyle* style = writer_of(stream).csv_style(); style != nullptr && stream != chosen)
      writer_of(chosen).convert_stream(stream, *style);
  }
  return std::move(writers[chosen]);
}

std::span<const std::string_view> cells_of_row(std::string_view row, const CsvStyle& style, Rows& room) {
  room.clear();
  if (!row.empty()) split_csv(row, style.syntax, room);
  room.cells.resize(style.columns.size());
  return room.cells;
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
