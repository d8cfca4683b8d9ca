#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include <spillway/harness/formats/cells/column_binding.hpp>
#include <spillway/harness/formats/text/header_rows.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::size_t filled_cells(const Rows& split, const Row& row) {
  return static_cast<std::size_t>(
      std::ranges::count_if(split.cells_of(row), [](auto cell) { return !cell.empty(); }));
}

bool has_values(const Rows& split, const Row& row) {
  return std::ranges::any_of(split.cells_of(row), is_number_or_date);
}

// Titles are narrower than the table, or fill only one of its cells. A logger's banner may be wider.
std::size_t first_table_row(const Rows& split, std::span<const Row> rows) {
  const std::size_t width = usual_width(rows);
  std::size_t most_filled = 0;
  for (const Row& row : rows) {
    if (row.cells == width) most_filled = std::max(most_filled, filled_cells(split, row));
  }
  const auto is_banner = [&](const Row& row) {
    if (&row == &rows.back() || (filled_cells(split, row) <= width && !has_values(split, row))) return false;
    const Row& next = (&row)[1];
    return next.cells == width && filled_cells(split, next) == width && !has_values(split, next) &&
           !is_comment(next.text) && has_values(split, rows.back());
  };
  const auto found = std::ranges::find_if(rows, [&](const Row& row) {
    const std::size_t filled = filled_cells(split, row);
    return !is_comment(row.text) && (row.cells >= width || filled >= most_filled) &&
           2 * filled > most_filled && !is_banner(row);
  });
  return found == rows.end() ? 0 : static_cast<std::size_t>(found - rows.begin());
}

// It has text where the data has numbers or dates. One such cell alone may be a bad value, if the rest could
// be data.
bool is_unit_row(const Rows& split, const Row& row, std::span<const Row> data) {
  std::vector<Row> valued;
  std::ranges::copy_if(data, std::back_inserter(valued),
                       [&](const Row& later) { return has_values(split, later); });
  std::size_t over_values = 0;
  std::size_t over_texts = 0;
  for (std::size_t column = 0; column < row.cells; ++column) {
    const std::string_view cell = split.cells_of(row)[column];
    if (is_usual_missing(cell) || cell == "-") continue;
    bool has_value = false;
    for (const Row& later : valued) {
      const std::string_view below = column < later.cells ? split.cells_of(later)[column] : "";
      if (below == cell) return false;
      has_value = has_value || is_number_or_date(below);
    }
    ++(has_value ? over_values : over_texts);
  }
  return over_values > 1 ||
         (over_values == 1 && ((over_texts == 0 && row.cells > 1) || is_comment(row.text)));
}

}  // namespace

bool is_number_or_date(std::string_view cell) {
  return parse_number(cell, DecimalMark::Point) || parse_number(cell, DecimalMark::Comma) ||
         parse_calendar(cell, {}).fault != CalendarFault::NotATime;
}

std::size_t usual_width(std::span<const Row> rows) {
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const Row& row : rows) rows_by_width[row.cells] += is_comment(row.text) ? 0U : 1U;
  return std::ranges::max_element(rows_by_width, std::ranges::less_equal{},
                                  [](const auto& entry) { return entry.second; })
      ->first;
}

std::size_t names_in(std::span<const std::string_view> cells, std::span<const std::string> names) {
  return static_cast<std::size_t>(std::ranges::count_if(names, [&](const std::string& name) {
    return std::ranges::any_of(cells, [&](std::string_view cell) { return is_named(cell, name); });
  }));
}

std::size_t find_header_row(const Rows& split, std::span<const Row> rows,
                            std::span<const std::string> names) {
  std::size_t best = first_table_row(split, rows);
  std::size_t most = names_in(split.cells_of(rows[best]), names);
  for (std::size_t at = 0; at < rows.size() && most < names.size(); ++at) {
    const std::size_t found = names_in(split.cells_of(rows[at]), names);
    if (found > most) std::tie(best, most) = std::tuple(at, found);
  }
  // A narrower table may come first, and is no title.
  const std::span<const std::string_view> header = split.cells_of(rows[best]);
  const std::unordered_set<std::string_view> header_names(header.begin(), header.end());
  for (std::size_t at = 0; at + 1 < best; ++at) {
    const auto shared =
        static_cast<std::size_t>(std::ranges::count_if(split.cells_of(rows[at]), [&](std::string_view cell) {
          return !cell.empty() && header_names.contains(cell);
        }));
    if (shared >= 2 && 2 * shared > filled_cells(split, rows[at]) && !is_comment(rows[at].text) &&
        has_values(split, rows[at + 1]))
      return at;
  }
  return best;
}

// Without a header, a row is passed over only if it cannot be data: a comment of another width, or lone text.
std::size_t find_first_data_row(const Rows& split, std::span<const Row> rows) {
  const std::size_t width = usual_width(rows);
  const auto found = std::ranges::find_if(rows, [&](const Row& row) {
    if (is_comment(row.text) && row.cells != width) return false;
    const std::string_view first = split.cells_of(row).front();
    return width == 1 || filled_cells(split, row) > 1 || first.empty() || is_number_or_date(first);
  });
  return found == rows.end() ? 0 : static_cast<std::size_t>(found - rows.begin());
}

std::size_t count_unit_rows(const Rows& split, std::span<const Row> rows) {
  constexpr std::size_t kDataLookedAt = 20;
  std::size_t wordy = 0;
  while (wordy < std::min(rows.size(), kMaxUnitRows) && rows[wordy].fault == nullptr &&
         !has_values(split, rows[wordy]))
    ++wordy;
  const std::span<const Row> data = rows.subspan(wordy, std::min(kDataLookedAt, rows.size() - wordy));
  if (data.empty() || !has_values(split, data.front())) return 0;
  std::size_t count = 0;
  while (count < wordy && is_unit_row(split, rows[count], data)) ++count;
  return count;
}

}  // namespace spillway
