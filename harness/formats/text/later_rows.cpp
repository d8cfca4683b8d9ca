#include <algorithm>

#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/formats/text/header_rows.hpp>
#include <spillway/harness/formats/text/later_rows.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string_view bare_name(std::string_view cell) {
  return trimmed(cell.starts_with('#') && cell.size() > 1 ? cell.substr(1) : cell);
}

}  // namespace

LaterRows::LaterRows(const Dialect& dialect, const Binding& binding)
    : dialect_(dialect), required_(binding.required), units_(dialect.units.begin(), dialect.units.end()) {
  const std::vector<std::string>& names = dialect.columns.names;
  for (const BoundColumn& column : binding.columns) {
    const ColumnType type = column.request.type;
    const bool is_own = !column.cells.empty() && column.cells[0] < names.size();
    if (is_own && (type == ColumnType::Timestamp || (type == ColumnType::Number && !typed_)))
      typed_ = column.cells[0];
  }
  if (!dialect.has_header) return;
  for (std::size_t column = 0; column < dialect.columns.named; ++column) {
    if (!names[column].empty()) columns_.emplace(folded_name(bare_name(names[column])), column);
  }
  for (const std::size_t column :
       {typed_.value_or(binding.used.empty() ? 0 : binding.used.front()), dialect.columns.named - 1}) {
    if (!bare_name(names[column]).empty()) probes_.emplace_back(bare_name(names[column]));
  }
  Rows split;
  for (const std::string& title : dialect.titles) {
    has_comments_ = has_comments_ || title.starts_with('#');
    split_csv(title, dialect.syntax, split);
    if (!split.cells.empty() && !split.cells[0].empty() && !is_number_or_date(split.cells[0]))
      title_starts_.emplace(split.cells[0]);
  }
}

std::optional<std::shared_ptr<const RowLayout>> LaterRows::as_header(const Row& row, Cells cells) const {
  if (!dialect_.has_header) return std::nullopt;
  if (row.text == dialect_.header) return nullptr;
  const auto is_probe = [&](std::string_view cell) {
    return !cell.empty() && std::ranges::any_of(probes_, [&](const std::string& name) {
      return ((cell.back() ^ name.back()) & ~0x20) == 0 && equal_folded(bare_name(cell), name);
    });
  };
  if (row.fault != nullptr || std::ranges::none_of(cells, is_probe)) return std::nullopt;

  if (dialect_.syntax.is_aligned && cells[0] == "#" && !columns_.contains("#")) cells = cells.subspan(1);
  RowLayout layout{std::vector(dialect_.columns.names.size(), RowLayout::kAbsent), cells.size()};
  std::size_t known = 0;
  std::size_t others = 0;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (cells[at].empty()) continue;
    layout.named = at + 1;
    // Columns of one name keep their order.
    std::size_t column = RowLayout::kAbsent;
    for (auto [entry, end] = columns_.equal_range(folded_name(bare_name(cells[at]))); entry != end; ++entry) {
      if (layout.cell_of[entry->second] == RowLayout::kAbsent) column = std::min(column, entry->second);
    }
    if (column != RowLayout::kAbsent) {
      layout.cell_of[column] = at;
      ++known;
    } else if (is_number_or_date(cells[at])) {
      return std::nullopt;
    } else if (others++ == 0) {
      layout.added = cells[at];
    }
  }
  const auto lacked = std::ranges::find_if(
      required_, [&](std::size_t column) { return layout.cell_of[column] == RowLayout::kAbsent; });
  // Where all is text, a row of data may have a name or two in it.
  const bool is_likely =
      typed_ ? known > others || lacked == required_.end() : others == 0 || known == columns_.size();
  const bool names_typed_in_place = typed_ && layout.cell_of[*typed_] == *typed_;
  if (!names_typed_in_place && (known < 2 || !is_likely)) return std::nullopt;
  if (lacked != required_.end()) layout.lacked = dialect_.columns.names[*lacked];
  return std::make_shared<const RowLayout>(std::move(layout));
}

bool LaterRows::is_annotation(const Row& row, Cells cells, std::size_t width) const {
  if (!units_.empty() && std::ranges::all_of(cells, [&](std::string_view cell) {
        return cell.empty() || units_.contains(cell);
      }))
    return true;
  if (dialect_.titles.empty() || cells.empty()) return false;
  if (has_comments_ && row.text.starts_with('#') && (cells.size() != width || typed_ == 0)) return true;
  if (!title_starts_.contains(std::string(cells[0]))) return false;
  return cells.size() != width || typed_ == 0 || row.text.starts_with('#') ||
         (width > 1 && std::ranges::find(dialect_.titles, row.text) != dialect_.titles.end());
}

}  // namespace spillway
