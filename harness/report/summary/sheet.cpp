#include <algorithm>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/summary/sheet.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string in_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~$#").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

// Braces keep a row's first character from passing for an option of the line before, and dashes from joining.
std::string in_latex(std::string_view text) {
  static const std::vector<std::pair<absl::string_view, absl::string_view>> kEscapes{
      {"\\", "\\textbackslash{}"},
      {"{", "\\{"},
      {"}", "\\}"},
      {"$", "\\$"},
      {"&", "\\&"},
      {"#", "\\#"},
      {"%", "\\%"},
      {"_", "\\texttt{\\char95}"},
      {"^", "\\texttt{\\char94}"},
      {"~", "\\texttt{\\char126}"},
      {"\"", "\\texttt{\\char34}"},
      {"`", "\\textasciigrave{}"},
      {"'", "\\textquotesingle{}"},
      {"<", "\\textless{}"},
      {">", "\\textgreater{}"},
      {"|", "\\textbar{}"},
      {"[", "{[}"},
      {"*", "{*}"},
      {"--", "-{}-{}"},
      {",,", ",{},{}"},
      {"±", "$\\pm$"},
      {"≥", "$\\geq$"},
      {"×", "$\\times$"},
      {"†", "\\dag{}"},
      {"‡", "\\ddag{}"},
      {"α", "$\\alpha$"}};
  return absl::StrReplaceAll(printable(text), kEscapes);
}

std::string format_row(const Sheet::Row& row, std::string (*escape)(std::string_view),
                       std::string_view between, std::pair<std::string_view, std::string_view> bold) {
  std::vector<std::string> cells;
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    const bool is_best = at < row.is_best.size() && row.is_best[at];
    cells.push_back(is_best ? fmt::format("{}{}{}", bold.first, escape(row.cells[at]), bold.second)
                            : escape(row.cells[at]));
  }
  return joined(cells, between);
}

using Stretch = std::pair<std::size_t, std::size_t>;

// The figures' columns that go together. Lengths are in points, at \footnotesize in a two-column article.
std::vector<Stretch> columns_by_page(const Sheet& sheet) {
  constexpr double kPage = 465;
  constexpr double kLetter = 4.7;
  constexpr double kGutter = 12;
  std::vector<Stretch> stretches;
  double names = 0;
  double taken = kPage;
  for (std::size_t at = 0; at < sheet.heading.size(); ++at) {
    std::size_t letters = display_width(sheet.heading[at]);
    for (const Sheet::Row& row : sheet.rows) letters = std::max(letters, display_width(row.cells[at]));
    const double width = kGutter + kLetter * static_cast<double>(letters);
    if (at < sheet.text_columns) {
      names += width;
      continue;
    }
    if (taken + width > kPage) {
      stretches.emplace_back(at, at);
      taken = names;
    }
    taken += width;
    ++stretches.back().second;
  }
  return stretches;
}

// A section stays whole if it can.
std::vector<Stretch> rows_by_page(const Sheet& sheet) {
  constexpr std::size_t kMaxRows = 42;
  if (sheet.rows.empty()) return {{0, 0}};
  std::vector<Stretch> stretches;
  for (std::size_t first = 0; first < sheet.rows.size(); first = stretches.back().second) {
    const std::size_t most = std::min(first + kMaxRows, sheet.rows.size());
    std::size_t end = most;
    while (end > first && end < sheet.rows.size() && !sheet.rows[end].starts_section) --end;
    stretches.emplace_back(first, end > first ? end : most);
  }
  return stretches;
}

// A float cannot break, so one that would run off the page becomes several, each with the columns of names.
void add_pages(const Sheet& sheet, std::vector<Sheet>& pages) {
  const std::size_t first_page = pages.size();
  for (const Stretch& columns : columns_by_page(sheet)) {
    const auto part_of = [&](auto cells) {
      cells.resize(columns.second);
      cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(sheet.text_columns),
                  cells.begin() + static_cast<std::ptrdiff_t>(columns.first));
      return cells;
    };
    std::string section;
    for (const auto& [first, end] : rows_by_page(sheet)) {
      Sheet page{sheet.title + (pages.size() > first_page ? " (continued)" : ""), part_of(sheet.heading),
                 sheet.text_columns};
      for (const Sheet::Row& row : std::span(sheet.rows).subspan(first, end - first)) {
        if (row.starts_section) section = row.cells[0];
        page.rows.push_back({part_of(row.cells), part_of(row.is_best), row.starts_section});
        if (page.rows.size() == 1 && !section.empty()) page.rows[0].cells[0] = section;
      }
      pages.push_back(std::move(page));
    }
  }
}

}  // namespace

std::string as_text(const Sheets& all) {
  std::vector<std::string> parts;
  for (const Sheet& sheet : all.sheets) {
    Table table(sheet.heading, sheet.text_columns);
    for (const Sheet::Row& row : sheet.rows) table.add(row.cells);
    parts.push_back(printable(sheet.title) + "\n" + table.text());
  }
  if (!all.notes.empty()) parts.emplace_back();
  for (const std::string& note : all.notes) parts.back() += printable(note) + "\n";
  return joined(parts, "\n");
}

std::string as_markdown(const Sheets& all) {
  const auto line = [](const Sheet::Row& row) {
    return "| " + format_row(row, &in_markdown, " | ", {"**", "**"}) + " |\n";
  };
  std::vector<std::string> parts;
  for (const Sheet& sheet : all.sheets) {
    std::string& text = parts.emplace_back(in_markdown(sheet.title) + "\n\n" + line({sheet.heading}));
    for (std::size_t at = 0; at < sheet.heading.size(); ++at)
      text += at < sheet.text_columns ? "|---" : "|--:";
    text += "|\n";
    for (const Sheet::Row& row : sheet.rows) text += line(row);
  }
  if (!all.notes.empty()) parts.emplace_back();
  for (const std::string& note : all.notes) parts.back() += "- " + in_markdown(note) + "\n";
  return joined(parts, "\n");
}

std::string as_latex(const Sheets& all) {
  const auto line = [](const Sheet::Row& row) {
    return "    " + format_row(row, &in_latex, " & ", {"\\textbf{", "}"}) + " \\\\\n";
  };
  std::string text = "% It needs \\usepackage{booktabs}.\n";
  std::vector<Sheet> pages;
  for (const Sheet& sheet : all.sheets) add_pages(sheet, pages);
  for (const Sheet& sheet : pages) {
    // LaTeX lets only so many floats wait.
    constexpr std::ptrdiff_t kMaxWaiting = 16;
    if ((&sheet - pages.data()) % kMaxWaiting == kMaxWaiting - 1) text += "\\clearpage\n";
    text += "\\begin{table*}[tp]\n  \\centering\\footnotesize\n  \\caption{" + in_latex(sheet.title) +
            ".}\n  \\begin{tabular}{" + std::string(sheet.text_columns, 'l') +
            std::string(sheet.heading.size() - sheet.text_columns, 'r') + "}\n    \\toprule\n" +
            line({sheet.heading});
    for (const Sheet::Row& row : sheet.rows)
      text += (row.starts_section || &row == sheet.rows.data() ? "    \\midrule\n" : "") + line(row);
    text += "    \\bottomrule\n  \\end{tabular}\n";
    if (&sheet == &pages.back() && !all.notes.empty())
      text += "  \\par\\smallskip\\raggedright\n  " + format_row({all.notes}, &in_latex, "\n  ", {}) + "\n";
    text += "\\end{table*}\n";
  }
  return text;
}

}  // namespace spillway
