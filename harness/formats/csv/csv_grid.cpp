#include <bit>

#include <spillway/harness/formats/csv/csv_grid.hpp>
#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

bool CsvGrid::index(std::string_view text, const CsvSyntax& syntax, std::size_t width) {
  const auto has = [&](char c) { return c != syntax.delimiter && text.find(c) != std::string_view::npos; };
  // 0xEF may start a byte order mark.
  if (syntax.is_aligned || !text.ends_with('\n') || has(syntax.quote) || has('\xEF')) return false;
  text_ = text;
  width_ = width;
  stride_ = width + (text.ends_with("\r\n") ? 1 : 0);
  has_blanks_ = has(' ') || has('\t');
  const std::size_t delimiters = mark_special_bytes(text, syntax, marks_);
  const std::size_t ends = list_marked_bytes(marks_, starts_);
  rows_ = ends / stride_;
  if (ends % stride_ != 0 || delimiters != rows_ * (width - 1)) return false;

  // With each line end in its place, the delimiters must be in theirs.
  const char* bytes = text.data();
  const std::uint32_t* start = starts_.data();
  int misfits = 0;
  for (std::size_t at = stride_; at <= ends; at += stride_) misfits |= bytes[start[at] - 1] ^ '\n';
  for (std::size_t at = stride_; stride_ > width && at <= ends; at += stride_)
    misfits |= (bytes[start[at - 1] - 1] ^ '\r') | static_cast<int>(start[at] - start[at - 1] - 1);
  return misfits == 0;
}

void CsvGrid::copy_column(std::size_t column, std::vector<std::string_view>& cells) const {
  copy(column, column, cells);
  if (!has_blanks_) return;
  for (std::string_view& cell : cells) cell = trimmed(cell);
}

void CsvGrid::copy_rows(std::vector<std::string_view>& rows) const { copy(0, width_ - 1, rows); }

void CsvGrid::copy(std::size_t first_column, std::size_t last_column,
                   std::vector<std::string_view>& texts) const {
  texts.resize(rows_);
  const char* bytes = text_.data();
  const std::uint32_t* start = starts_.data();
  const std::size_t stride = stride_;
  for (std::string_view& text : texts) {
    text = {bytes + start[first_column], start[last_column + 1] - start[first_column] - 1};
    start += stride;
  }
}

}  // namespace spillway
