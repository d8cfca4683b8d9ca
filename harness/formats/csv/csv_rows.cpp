#include <algorithm>
#include <array>
#include <bit>

#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

constexpr std::string_view kByteOrderMark = "\uFEFF";

bool opens_cell(std::string_view text, std::size_t quote, const CsvSyntax& syntax) {
  std::size_t at = quote;
  while (at > 0 && !syntax.is_delimiter(text[at - 1]) && is_blank(text[at - 1])) --at;
  const auto starts_line = [&](std::size_t place) {
    return place == 0 || text[place - 1] == '\n' || text[place - 1] == '\r';
  };
  return starts_line(at) || syntax.is_delimiter(text[at - 1]) ||
         (text.substr(0, at).ends_with(kByteOrderMark) && starts_line(at - 3));
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  const char letter = text[opening];
  std::size_t quote = text.find(letter, opening + 1);
  while (quote != kNowhere && quote + 1 < text.size() && text[quote + 1] == letter)
    quote = text.find(letter, quote + 2);
  return quote;
}

// With escapes, no letter can be judged without those before it.
std::size_t whole_escaped_rows(std::string_view text, const CsvSyntax& syntax) {
  std::size_t whole = 0;
  std::size_t cell = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : CsvSyntax::kNone;
    if ((c == syntax.escape && syntax.may_be_escaped(next)) ||
        (is_quoted && c == syntax.quote && next == c)) {
      ++at;
    } else if (c == syntax.quote && c != CsvSyntax::kNone) {
      std::size_t start = at;
      while (start > cell && is_blank(text[start - 1])) --start;
      is_quoted = !is_quoted &&
                  (start == cell || (cell == whole && text.substr(cell, start - cell) == kByteOrderMark));
    } else if (!is_quoted && (c == '\n' || c == '\r' || syntax.is_delimiter(c))) {
      cell = at + 1;
      if (!syntax.is_delimiter(c)) whole = cell;
    }
  }
  return whole;
}

// Walks from one special byte to the next.
class Specials {
 public:
  Specials(std::span<const std::uint64_t> marks, std::size_t size)
      : marks_(marks), size_(size), unvisited_(marks[0]) {}

  // The text's size once there are no more.
  std::size_t next() {
    while (unvisited_ == 0) {
      if (word_ + 1 == marks_.size()) return size_;
      unvisited_ = marks_[++word_];
    }
    const std::size_t at = 64 * word_ + static_cast<std::size_t>(std::countr_zero(unvisited_));
    unvisited_ &= unvisited_ - 1;
    return at;
  }

 private:
  std::span<const std::uint64_t> marks_;
  std::size_t size_;
  std::size_t word_ = 0;
  std::uint64_t unvisited_;
};

class Splitter {
 public:
  Splitter(std::string_view text, const CsvSyntax& syntax, std::span<const std::uint64_t> marks, Rows& rows,
           const RowTest& has_stray_quote)
      : text_(text),
        syntax_(syntax),
        specials_(marks, text.size()),
        rows_(rows),
        has_stray_quote_(has_stray_quote),
        is_all_plain_(!syntax.is_aligned &&
                      std::ranges::none_of(
                          std::array{syntax.quote, syntax.escape, '\0', ' ', '\t'},
                          [&](char c) { return c != syntax.delimiter && text.find(c) != kNowhere; })) {}

  void split() {
    for (std::size_t start = 0; start < text_.size();) start = split_row(start);
  }

 private:
  static constexpr const char* kHoldsNul = "it holds a NUL byte, so this is damaged or not text";

  static constexpr const char* kSwallowsRows =
      "a quote runs over lines that each look like a row; give `quote` none if quotes are plain text, or "
      "`quote` '\"' if this is one cell";

  // Of a row of several lines.
  [[nodiscard]] bool is_broken(std::string_view row) const {
    return fault_ != nullptr ? fault_ != kHoldsNul : has_stray_quote_ && has_stray_quote_(row);
  }

  // The end of the text acts as a line end.
  [[nodiscard]] char at(std::size_t position) const {
    return position < text_.size() ? text_[position] : '\n';
  }
  [[nodiscard]] bool ends_cell(char c) const { return syntax_.is_delimiter(c) || c == '\n' || c == '\r'; }

  // Returns where the next row starts.
  std::size_t split_row(std::size_t row_start) {
    const auto first_cell = static_cast<std::uint32_t>(rows_.cells.size());
    const std::uint32_t line = rows_.lines;
    // Files that were joined end to end may each start with one.
    if (text_[row_start] == kByteOrderMark[0] && text_.substr(row_start).starts_with(kByteOrderMark))
      row_start += kByteOrderMark.size();
    fault_ = nullptr;
    std::size_t content = 0;
    std::size_t end = 0;
    for (std::size_t start = row_start;; start = end + 1) {
      end = specials_.next();
      std::string_view cell{text_.data() + start, end - start};
      if (!is_all_plain_) cell = ends_cell(at(end)) ? trimmed(cell) : unusual_cell(start, end);
      if (end > start || !syntax_.is_aligned) rows_.cells.emplace_back(cell.data(), cell.size());
      content += cell.size();
      if (!syntax_.is_delimiter(at(end))) break;
    }
    if (rows_.lines > line && is_broken(text_.substr(row_start, end - row_start))) {
      const std::size_t first_row = rows_.rows.size();
      rows_.cells.resize(first_cell);
      rows_.lines = line;
      split_line_by_line(text_.substr(row_start, end - row_start));
      if (fault_ == nullptr && first_row < rows_.rows.size()) rows_.rows[first_row].fault = kSwallowsRows;
    } else if (content > 0 || fault_ != nullptr) {
      Row& row = rows_.rows.emplace_back();
      row.text = {text_.data() + row_start, end - row_start};
      row.first_cell = first_cell;
      row.cells = static_cast<std::uint32_t>(rows_.cells.size()) - first_cell;
      row.line = line;
      row.lines = rows_.lines - line + 1;
      row.fault = fault_;
    } else {
      rows_.cells.resize(first_cell);
    }
    ++rows_.lines;
    if (at(end) == '\r' && at(end + 1) == '\n') end = specials_.next();
    return end + 1;
  }

  // A stray quote runs on over the rows after it. Taking its lines singly costs only the one that has it.
  [[gnu::noinline]] void split_line_by_line(std::string_view text) {
    std::vector<std::uint64_t> marks;
    for (std::uint32_t number = rows_.lines;; ++number) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      mark_special_bytes(line, syntax_, marks);
      rows_.lines = number;
      Splitter(line, syntax_, marks, rows_, has_stray_quote_).split();
      rows_.lines = number;
      text.remove_prefix(line.size());
      if (text.empty()) return;
      text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    }
  }

  // A cell whose first special byte, at `end`, is a quote, an escape or NUL. Moves `end` to the cell's end.
  [[gnu::noinline]] std::string_view unusual_cell(std::size_t start, std::size_t& end) {
    const bool is_quoted =
        text_[end] == syntax_.quote && text_[end] != '\0' && opens_cell(text_, end, syntax_);
    std::string_view cell;
    if (is_quoted) {
      cell = quoted_text(end);
      start = std::min(end + 1, text_.size());
      end = specials_.next();
    }
    bool has_escapes = false;
    for (; !ends_cell(at(end)); end = specials_.next()) {
      if (text_[end] == '\0') fault_ = kHoldsNul;
      has_escapes = take_escape(end) || has_escapes;
    }
    const std::string_view unquoted = trimmed(text_.substr(start, end - start));
    if (is_quoted && !unquoted.empty())
      fault_ =
          "text follows a closing quote; write a quote inside a cell twice, or give `escape` '\\' if a "
          "backslash escapes it, or `quote` none if quotes are plain text";
    if (is_quoted) return cell;
    return has_escapes ? unescaped(text_.substr(start, end - start), false) : unquoted;
  }

  // Passes over the letter that an escape at this place applies to.
  bool take_escape(std::size_t place) {
    const bool escapes = text_[place] == syntax_.escape && text_[place] != '\0' && place + 1 < text_.size() &&
                         syntax_.may_be_escaped(text_[place + 1]);
    if (escapes && text_[specials_.next()] == '\n') ++rows_.lines;
    return escapes;
  }

  // Moves `quote` from the opening quote to the closing one.
  std::string_view quoted_text(std::size_t& quote) {
    const std::size_t start = quote + 1;
    bool has_escapes = false;
    for (quote = specials_.next(); quote < text_.size(); quote = specials_.next()) {
      const char c = text_[quote];
      if (c == syntax_.quote) {
        if (at(quote + 1) != c) break;
        specials_.next();
      }
      has_escapes = c == syntax_.quote || take_escape(quote) || has_escapes;
      if (c == '\0') fault_ = kHoldsNul;
      if (c == '\n' || (c == '\r' && at(quote + 1) != '\n')) ++rows_.lines;
    }
    if (quote == text_.size())
      fault_ =
          "a quote is opened and never closed; close it, or give `quote` none if quotes are plain text, or "
          "`escape` '\\' if a backslash escapes them";
    const std::string_view inside = text_.substr(start, quote - start);
    return has_escapes ? unescaped(inside, true) : inside;
  }

  std::string_view unescaped(std::string_view text, bool is_quoted) {
    std::string& plain = rows_.rewritten.emplace_back();
    for (std::size_t index = 0; index < text.size(); ++index) {
      const bool is_prefix = text[index] == syntax_.escape || (is_quoted && text[index] == syntax_.quote);
      if (is_prefix && index + 1 < text.size() && syntax_.may_be_escaped(text[index + 1])) ++index;
      plain += text[index];
    }
    return is_quoted || syntax_.is_delimiter(' ') ? plain : trimmed(plain);
  }

  std::string_view text_;
  CsvSyntax syntax_;
  Specials specials_;
  Rows& rows_;
  const RowTest& has_stray_quote_;
  bool is_all_plain_;  // no cell needs trimming or unquoting
  const char* fault_ = nullptr;
};

}  // namespace

void split_csv(std::string_view text, const CsvSyntax& syntax, Rows& rows, const RowTest& has_stray_quote) {
  rows.clear();
  std::vector<std::uint64_t> marks;
  mark_special_bytes(text, syntax, marks);
  Splitter(text, syntax, marks, rows, has_stray_quote).split();
}

std::size_t whole_csv_rows(std::string_view text, const CsvSyntax& syntax) {
  if (syntax.escape != CsvSyntax::kNone) return whole_escaped_rows(text, syntax);
  std::size_t whole = 0;
  for (std::size_t outside = 0; outside < text.size();) {
    std::size_t quote = syntax.quote == CsvSyntax::kNone ? kNowhere : text.find(syntax.quote, outside);
    while (quote != kNowhere && !opens_cell(text, quote, syntax)) quote = text.find(syntax.quote, quote + 1);
    for (std::size_t end = std::min(quote, text.size()); end > outside; --end) {
      if (text[end - 1] != '\n' && text[end - 1] != '\r') continue;
      whole = end;
      break;
    }
    const std::size_t closing = quote == kNowhere ? kNowhere : closing_quote(text, quote);
    if (closing == kNowhere) break;
    outside = closing + 1;
  }
  return whole;
}

}  // namespace spillway
