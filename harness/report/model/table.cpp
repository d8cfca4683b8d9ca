#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string percent_beside(double share_kept, double target, bool of_the_rest) {
  const std::string typed = format_target(target);
  const std::size_t decimals = typed.find('.') == std::string::npos ? 1 : typed.size() - typed.find('.') - 2;
  const double steps = 100 * std::pow(10.0, static_cast<double>(decimals));
  const double kept = std::floor(share_kept * steps * (1 + 1e-14));
  return fmt::format("{:.{}f}%", 100 * (of_the_rest ? steps - kept : kept) / steps, decimals);
}

}  // namespace

Table::Table(std::vector<std::string> heading, std::size_t text_columns) : text_columns_(text_columns) {
  add(std::move(heading));
}

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<std::size_t> widths;
  for (const auto& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], display_width(row[at]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string padding(widths[at] - display_width(row[at]), ' ');
      line += "  " + (at < text_columns_ ? row[at] + padding : padding + row[at]);
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string format_figure(std::optional<double> figure) {
  return figure ? fmt::format("{:.4g}", *figure + 0.0) : "-";
}

std::string percent(std::optional<double> share) {
  if (!share) return "-";
  if (*share > 0 && *share < 0.0005) return "<0.1%";
  return fmt::format("{:.1f}%", 100 * (*share < 1 ? std::min(*share, 0.999) : *share));
}

std::string format_target(double target) { return fmt::format("{:.10g}%", 100 * target); }
std::string percent_kept(double share, double target) { return percent_beside(share, target, false); }
std::string percent_lost(double share_kept, double target) {
  return percent_beside(share_kept, target, true);
}

std::string format_nanoseconds(double nanoseconds) {
  if (nanoseconds < 999.5) return fmt::format("{:.0f} ns", nanoseconds);
  double value = nanoseconds / 1000;
  const char* unit = "us";
  for (const char* larger : {"ms", "s"}) {
    if (value < 999.5) break;
    value /= 1000;
    unit = larger;
  }
  const int decimals = (value < 9.995 ? 1 : 0) + (value < 99.95 ? 1 : 0);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace spillway
