#include <algorithm>
#include <array>

#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/formats/text/header_rows.hpp>
#include <spillway/harness/formats/text/stray_quote.hpp>

namespace spillway {

bool lines_look_like_rows(std::string_view text, const Dialect& dialect) {
  CsvSyntax syntax = dialect.syntax;
  syntax.quote = CsvSyntax::kNone;
  const std::size_t width = dialect.columns.names.size();
  if (width <= 1 || static_cast<std::size_t>(std::ranges::count_if(
                        text, [&](char c) { return syntax.is_delimiter(c); })) < 2 * (width - 1))
    return false;
  Rows lines;
  split_csv(text, syntax, lines);
  if (lines.rows.size() < 2 ||
      std::ranges::any_of(lines.rows, [&](const Row& line) { return line.cells != width; }))
    return false;
  const auto first = lines.cells_of(lines.rows.front());
  const auto last = lines.cells_of(lines.rows.back());
  for (std::size_t column = 0; column < width; ++column) {
    if (is_number_or_date(first[column]) && is_number_or_date(last[column])) return true;
  }
  return syntax.delimiter == '\t' && std::ranges::none_of(first, is_number_or_date);
}

// Its own line may be of any width, since the quote may enclose a delimiter.
std::size_t line_with_stray_quote(std::string_view text, const Dialect& dialect) {
  std::array<std::size_t, 4> starts{};
  for (std::size_t line = 1; line < starts.size(); ++line) {
    const std::size_t end = text.find_first_of("\r\n", starts[line - 1]);
    if (end == std::string_view::npos) return 0;
    starts[line] = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    if (line >= 2 &&
        lines_look_like_rows(text.substr(starts[line - 2], starts[line] - starts[line - 2]), dialect))
      return starts[1];
  }
  return 0;
}

}  // namespace spillway
