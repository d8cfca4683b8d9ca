// Tells titles, the header and units from data, among the first rows of a CSV file.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <spillway/harness/formats/rows.hpp>

namespace spillway {

inline bool is_comment(std::string_view line) { return line.starts_with('#') || line.starts_with("//"); }

// Such a cell is more likely data than a title or a column's name.
bool is_number_or_date(std::string_view cell);

// The commonest count of cells.
std::size_t usual_width(std::span<const Row> rows);

// The row that has the most of these names or, of those that tie, the first that looks like a table's.
std::size_t find_header_row(const Rows& split, std::span<const Row> rows, std::span<const std::string> names);
std::size_t names_in(std::span<const std::string_view> cells, std::span<const std::string> names);

// For a table with no header.
std::size_t find_first_data_row(const Rows& split, std::span<const Row> rows);

inline constexpr std::size_t kMaxUnitRows = 4;

// How many of the first rows below a header give units, or the like, rather than data.
std::size_t count_unit_rows(const Rows& split, std::span<const Row> rows);

}  // namespace spillway
