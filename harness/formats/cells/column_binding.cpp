#include <algorithm>
#include <charconv>
#include <numeric>

#include <spillway/harness/formats/cells/column_binding.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

void add_folders(TableColumns& table, const InputFile& file, const ReadOptions& options,
                 const TableRequest& request) {
  for (const FolderColumn& folder : file.folders) {
    const auto is_it = [&](const std::string& name) { return same_name(name, folder.name); };
    const bool is_asked_for = std::ranges::any_of(options.where, is_it, &Filter::column) ||
                              std::ranges::any_of(request.columns, [&](const ColumnRequest& column) {
                                return std::ranges::any_of(column.selector.columns, is_it);
                              });
    if (table.names.empty() || std::ranges::any_of(table.names, is_it) ||
        !(is_asked_for || folder.is_below_operand))
      continue;
    table.names.push_back(folder.name);
    table.folder_values.push_back(folder.value);
  }
}

std::vector<std::size_t> find_columns(const TableColumns& table, const ColumnSelector& wanted) {
  // An empty file has no columns, and no rows to want them.
  if (table.names.empty()) return {};
  if (const auto whole = wanted.whole.empty() ? std::nullopt : table.find(wanted.whole)) return {*whole};
  std::vector<std::size_t> columns;
  for (const std::string& column : wanted.columns) {
    if (const auto found = table.find(column)) {
      columns.push_back(*found);
      continue;
    }
    if (wanted.is_optional) return {};
    std::vector<std::string> known;
    for (const std::size_t listed : table.listed()) known.push_back(table.names[listed]);
    refuse("{} has no column {}; {}. Name the right one {} {}{}", table.table, in_quotes(column),
           suggest(column, known, "columns"), starts_with_setting(wanted.named_by) ? "with" : "in",
           wanted.named_by, table.advice);
  }
  return columns;
}

// Whether its cells are read by their decimal mark or order of dates.
bool needs_style(const ColumnRequest& request, const ReadOptions& options) {
  if (request.type == ColumnType::Condition) return request.condition.number || request.condition.date;
  return request.type == ColumnType::Number ||
         (request.type == ColumnType::Timestamp && options.calendar.format.empty());
}

void keep_once(std::vector<std::size_t>& columns, std::size_t end) {
  std::erase_if(columns, [&](std::size_t column) { return column >= end; });
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
}

}  // namespace

bool is_named(std::string_view cell, std::string_view name) {
  return same_name(cell, name) || (cell.starts_with('#') && same_name(cell.substr(1), name));
}

std::vector<std::size_t> TableColumns::listed() const {
  std::vector<std::size_t> columns(names.size());
  std::iota(columns.begin(), columns.end(), 0U);
  std::erase_if(columns, [&](std::size_t column) { return column >= named && column < own(); });
  return columns;
}

std::optional<std::size_t> TableColumns::find(std::string_view wanted) const {
  for (const bool exactly : {true, false}) {
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < names.size(); ++at) {
      if (exactly ? names[at] == wanted : is_named(names[at], wanted)) found.push_back(at);
    }
    if (found.size() > 1) {
      refuse("{}: columns {} and {} are both named {}; give the number of the one that you mean", table,
             found[0] + 1, found[1] + 1, in_quotes(wanted));
    }
    if (!found.empty()) return found[0];
  }
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(wanted.begin(), wanted.end(), number);
  const bool is_number = error == std::errc{} && end == wanted.end() && number >= 1 && number <= own();
  return is_number ? std::optional(number - 1) : std::nullopt;
}

[[gnu::cold]] Binding::Binding(TableColumns own, const InputFile& file, const ReadOptions& options,
                               const TableRequest& request)
    : table(std::move(own)) {
  add_folders(table, file, options, request);
  const auto bind = [&](const ColumnRequest& wanted) {
    BoundColumn bound{wanted, {}};
    if (wanted.type != ColumnType::RowLength) bound.cells = find_columns(table, wanted.selector);
    for (const std::size_t cell : bound.cells) {
      used.push_back(cell);
      if (!wanted.selector.is_optional) required.push_back(cell);
      if (needs_style(wanted, options)) styled.push_back(cell);
    }
    if (wanted.type == ColumnType::Timestamp) time = bound.cells;
    return bound;
  };
  for (const ColumnRequest& wanted : request.columns) columns.push_back(bind(wanted));
  for (const Filter& filter : options.where) {
    BoundColumn bound = bind({ColumnType::Condition, {{filter.column}, "", true}, filter});
    applies.push_back(!bound.cells.empty());
    if (applies.back()) filters.push_back(std::move(bound));
  }
  needed = used;
  if (request.wants_profiles) std::ranges::copy(table.listed(), std::back_inserter(needed));
  keep_once(styled, table.names.size());
  for (std::vector<std::size_t>* own_columns : {&required, &used, &needed})
    keep_once(*own_columns, table.own());
}

}  // namespace spillway
