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
  for (const Sheet& sheet : all.sheets) {
    text += "\\begin{table*}[tp]\n  \\centering\\footnotesize\n  \\caption{" + in_latex(sheet.title) +
            ".}\n  \\begin{tabular}{" + std::string(sheet.text_columns, 'l') +
            std::string(sheet.heading.size() - sheet.text_columns, 'r') + "}\n    \\toprule\n" +
            line({sheet.heading});
    for (const Sheet::Row& row : sheet.rows)
      text += (row.starts_section || &row == sheet.rows.data() ? "    \\midrule\n" : "") + line(row);
    text += "    \\bottomrule\n  \\end{tabular}\n";
    if (&sheet == &all.sheets.back() && !all.notes.empty())
      text += "  \\par\\smallskip\\raggedright\n  " + format_row({all.notes}, &in_latex, "\n  ", {}) + "\n";
    text += "\\end{table*}\n";
  }
  return text;
}

}  // namespace spillway
