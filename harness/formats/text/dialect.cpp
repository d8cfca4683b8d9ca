#include <algorithm>
#include <array>
#include <tuple>

#include <spillway/harness/formats/csv/csv_rows.hpp>
#include <spillway/harness/formats/jsonl/json_rows.hpp>
#include <spillway/harness/formats/text/dialect.hpp>
#include <spillway/harness/formats/text/header_rows.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/text_column.hpp>

namespace spillway {
namespace {

constexpr std::size_t kRowsLookedAt = 200;

// What the file would be with one delimiter.
struct Reading {
  CsvSyntax syntax{};
  Rows split{};
  std::size_t first = 0;  // the header, or without one the first row of data
  std::size_t width = 0;
  std::size_t names_found = 0;
  std::size_t agreeing_rows = 0;  // that are as wide as the first

  [[nodiscard]] auto merit() const { return std::tuple(names_found, width > 1, agreeing_rows, width); }
};

Reading read_with(std::string_view start, char delimiter, const ReadOptions& options,
                  std::span<const std::string> names) {
  Reading reading{{delimiter, options.is_aligned, options.quote.value_or('"'),
                   options.escape.value_or(CsvSyntax::kNone)}};
  Rows& split = reading.split;
  constexpr std::size_t kUsuallyEnough = 1U << 15U;
  split_csv(start.substr(0, whole_csv_rows(start.substr(0, kUsuallyEnough), reading.syntax)), reading.syntax,
            split);
  if (split.rows.size() < kRowsLookedAt) split_csv(start, reading.syntax, split);
  if (split.rows.empty()) return reading;
  split.rows.resize(std::min(split.rows.size(), kRowsLookedAt));
  if (options.header_line == 0)
    reading.first = options.no_header ? find_first_data_row(split, split.rows)
                                      : find_header_row(split, split.rows, names);
  Row& first = split.rows[reading.first];
  // In "# time value" the sign is no column.
  if (options.is_aligned && !options.no_header && first.cells > 1 && split.cells_of(first)[0] == "#" &&
      usual_width(split.rows) < first.cells) {
    ++first.first_cell;
    --first.cells;
  }
  reading.width = first.cells;
  reading.names_found = names_in(split.cells_of(first), names);
  reading.agreeing_rows = static_cast<std::size_t>(std::ranges::count_if(
      std::span(split.rows).subspan(reading.first),
      [&](const Row& row) { return row.fault == nullptr && row.cells == first.cells; }));
  return reading;
}

Reading best_reading(std::string_view start, const ReadOptions& options, const WantedNames& wanted,
                     const std::string& name) {
  std::vector<std::string> names = options.no_header ? std::vector<std::string>{} : wanted.whole_names;
  for (const std::string& column : wanted.names) {
    if (!options.no_header && !std::ranges::all_of(column, is_digit)) names.push_back(column);
  }
  if (options.delimiter) return read_with(start, *options.delimiter, options, names);

  std::array readings{read_with(start, ',', options, names), read_with(start, ';', options, names),
                      read_with(start, '\t', options, names), read_with(start, '|', options, names)};
  std::array<Reading*, 4> ranked{};
  std::ranges::transform(readings, ranked.begin(), [](Reading& reading) { return &reading; });
  std::ranges::stable_sort(ranked, std::greater{}, &Reading::merit);
  Reading& best = *ranked[0];
  const Reading& rival = *ranked[1];
  // With no names to go by, "1,5;2,5" is as good a row of three cells as of two.
  if (best.names_found == 0 && rival.width > 1 && rival.agreeing_rows == best.agreeing_rows &&
      (options.no_header || rival.width == best.width)) {
    refuse("{}: both {} and {} split the rows evenly; say which is the separator with `delimiter`", name,
           in_quotes({&best.syntax.delimiter, 1}), in_quotes({&rival.syntax.delimiter, 1}));
  }
  return std::move(best);
}

// What else the user may have to say, if a column is not found.
std::string advice_for(const Dialect& dialect, const ReadOptions& options) {
  const std::vector<std::string>& names = dialect.columns.names;
  if (!options.is_aligned && names.size() == 1)
    return message(", or say what parts the columns, as with `delimiter` whitespace");
  if (!dialect.has_header) return "";
  const bool looks_like_data = std::ranges::any_of(
      names, [](const std::string& cell) { return !cell.empty() && is_digit(cell.front()); });
  if (looks_like_data) return message(", or if the first row is data give `no-header` and column numbers");
  if (!options.is_aligned && dialect.header.find("  ") != std::string::npos)
    return message(", or give `delimiter` whitespace");
  return dialect.rows_above + dialect.unit_rows > 0 && options.header_line == 0
             ? message(", or the header's line with `header-row`")
             : "";
}

// The data starts with this row's own line end, which reads as a blank row.
void start_data_after(const Row& row, std::string_view start, Dialect& dialect) {
  dialect.data_offset = static_cast<std::size_t>(row.text.data() - start.data()) + row.text.size();
  dialect.data_line = row.line + row.lines;
}

void take_header(const Reading& reading, std::string_view start, Dialect& dialect) {
  const Rows& split = reading.split;
  const std::span<const Row> below = std::span(split.rows).subspan(reading.first + 1);
  dialect.header = split.rows[reading.first].text;
  for (const Row& title : std::span(split.rows).first(reading.first)) dialect.titles.emplace_back(title.text);
  dialect.unit_rows = count_unit_rows(split, below);
  dialect.may_have_unit_rows =
      below.size() <= kMaxUnitRows && std::ranges::none_of(below, [&](const Row& row) {
        return std::ranges::any_of(split.cells_of(row), is_number_or_date);
      });
  for (const Row& row : below.first(dialect.unit_rows))
    dialect.units.insert(dialect.units.end(), split.cells_of(row).begin(), split.cells_of(row).end());
  if (dialect.unit_rows > 0) dialect.first_unit_row = below.front().text;
  start_data_after(split.rows[reading.first + dialect.unit_rows], start, dialect);
}

Dialect csv_dialect(std::string_view start, const ReadOptions& options, const WantedNames& wanted,
                    const std::string& name) {
  std::string_view table = start;
  std::vector<std::string> titles;
  for (std::size_t line = 1; line < options.header_line && !table.empty(); ++line) {
    const std::string_view title = table.substr(0, table.find_first_of("\r\n"));
    if (!title.empty() && titles.size() < kRowsLookedAt) titles.emplace_back(title);
    table.remove_prefix(title.size());
    table.remove_prefix(table.starts_with("\r\n") ? 2 : std::min<std::size_t>(table.size(), 1));
  }
  const std::size_t lines_above = std::max<std::size_t>(options.header_line, 1) - 1;
  const Reading reading = best_reading(table, options, wanted, name);
  Dialect dialect{.syntax = reading.syntax,
                  .columns = {name},
                  .rows_above = lines_above + reading.first,
                  .titles = titles};
  if (reading.width == 0) return dialect;
  const Row& first = reading.split.rows[reading.first];
  if (first.fault != nullptr)
    refuse("{}: line {}: {}", name, lines_above + first.line + 1, format_message(first.fault, {}));
  if (options.header_line > 0 && first.line > 0)
    refuse("{}: line {} is blank; `header-row` counts every line, from 1", name, options.header_line);
  if (reading.width > kMaxColumns)
    refuse("{} has more than {} columns, which is the limit; keep only those that you need", name,
           with_commas(kMaxColumns));

  std::vector<std::string>& names = dialect.columns.names;
  for (const std::string_view cell : reading.split.cells_of(first)) names.emplace_back(trimmed(cell));
  dialect.columns.named = names.size();
  while (dialect.columns.named > 1 && names[dialect.columns.named - 1].empty()) --dialect.columns.named;
  dialect.has_header = !options.no_header;
  if (dialect.has_header) {
    take_header(reading, start, dialect);
  } else {
    for (std::size_t at = 0; at < names.size(); ++at) names[at] = std::to_string(at + 1);
    dialect.data_offset = static_cast<std::size_t>(first.text.data() - start.data());
    dialect.data_line = first.line + 1;
  }
  dialect.data_line += lines_above;
  dialect.columns.advice = advice_for(dialect, options);
  return dialect;
}

// Nothing unless the first line that is no comment or null opens an object.
std::optional<Dialect> json_dialect(std::string_view start, const ReadOptions& options,
                                    const WantedNames& wanted, const std::string& name) {
  constexpr std::string_view kSpace = " \t\r\n";
  Dialect dialect{.is_json = true, .columns = {name}};
  std::size_t first = start.find_first_not_of(kSpace);
  for (; first < start.size() && is_comment(start.substr(first)); ++dialect.rows_above) {
    dialect.data_offset = start.find_first_of("\r\n", first);
    first = start.find_first_not_of(kSpace, dialect.data_offset);
  }
  const bool has_nulls = first < start.size() && start.substr(first).starts_with("null");
  while (first < start.size() && start.substr(first).starts_with("null"))
    first = start.find_first_not_of(" \t\r\n\uFEFF", first + 4);
  if (first >= start.size()) return has_nulls ? std::optional(dialect) : std::nullopt;
  const std::size_t second = start.find_first_not_of(kSpace, first + 1);
  if (start[first] == '[' && second < start.size() && start[second] == '{') {
    refuse("{} is one JSON array; make it JSON Lines, one object per line, as jq -c '.[]' does", name);
  }
  if (start[first] != '{') return std::nullopt;

  dialect.data_line +=
      static_cast<std::uint64_t>(std::ranges::count(start.substr(0, dialect.data_offset), '\n'));
  std::string objects(start.substr(dialect.data_offset));
  std::vector<std::string>& names = dialect.columns.names;
  for (std::string& path : json_columns(objects)) {
    if (names.size() < kMaxUnaskedFields || wanted.has(path)) {
      names.push_back(std::move(path));
    } else {
      dialect.has_more_fields = true;
    }
  }
  dialect.columns.named = names.size();
  if (!names.empty()) return dialect;
  if (options.no_header) return std::nullopt;  // the first cell may be a {GUID}
  Rows rows;
  split_json(objects, {}, {}, rows);
  const Row& row = rows.rows.front();
  refuse("{}: line {}: {}", name, dialect.data_line + row.line,
         row.fault != nullptr ? row.fault : "the object has no fields");
}

}  // namespace

WantedNames::WantedNames(const InputFile& file, const ReadOptions& options, const TableRequest& request) {
  for (const auto& [type, selector, condition] : request.columns) {
    if (type == ColumnType::RowLength ||
        (!selector.columns.empty() && selector.columns[0].starts_with(kKeyPartSeparator)))
      continue;
    // Even an optional time helps to find the header.
    std::vector<std::string>& list =
        selector.is_optional && type != ColumnType::Timestamp ? optional_names : names;
    list.insert(list.end(), selector.columns.begin(), selector.columns.end());
    if (!selector.whole.empty() && std::ranges::find(whole_names, selector.whole) == whole_names.end())
      whole_names.push_back(selector.whole);
    has_typed =
        has_typed || (!selector.is_optional && (type == ColumnType::Timestamp || type == ColumnType::Number));
  }
  for (const Filter& filter : options.where) optional_names.push_back(filter.column);
  for (const FolderColumn& folder : file.folders) {
    for (std::vector<std::string>* list : {&names, &optional_names})
      std::erase_if(*list, [&](const std::string& name) { return same_name(name, folder.name); });
  }
}

bool WantedNames::has(std::string_view column) const {
  const auto fits = [&](const std::string& name) { return same_name(column, name); };
  return std::ranges::any_of(names, fits) || std::ranges::any_of(optional_names, fits) ||
         std::ranges::any_of(whole_names, fits);
}

[[gnu::cold]] Dialect find_dialect(std::string& start, const ReadOptions& options, const WantedNames& wanted,
                                   const std::string& name) {
  if (auto json = options.delimiter ? std::nullopt : json_dialect(start, options, wanted, name))
    return *std::move(json);
  return csv_dialect(start, options, wanted, name);
}

}  // namespace spillway
