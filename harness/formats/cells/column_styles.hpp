#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/formats/cells/column_binding.hpp>

namespace spillway {

// What a column's cells have shown about how it writes numbers and dates.
struct ColumnEvidence {
  std::optional<DecimalMark> mark{};
  DateOrder order = DateOrder::Unknown;
  std::optional<bool> is_calendar{};  // by the first cell that is a number or a date
  std::optional<std::string> unit{};  // that follows every number
  bool has_ambiguous_number = false;
  bool has_ambiguous_date = false;
  bool has_point = false;
  std::size_t cells = 0;  // up to its first value, but for missing ones

  bool is_typed = false;      // its format has numbers or dates as such
  bool has_zone = false;      // and those are moments
  std::string first_value{};  // that is a number or a date

  void add(std::string_view cell);

  [[nodiscard]] bool is_in_doubt() const {
    return (has_ambiguous_number && !mark) || (has_ambiguous_date && order == DateOrder::Unknown);
  }
  // A column that has shown only text for so long is the wrong one, and is refused without reading on.
  [[nodiscard]] bool needs_more() const { return (!is_calendar && cells < 1000) || is_in_doubt(); }
};

// By column: that of the folders, and none yet for the table's own.
std::vector<ColumnEvidence> first_evidence(const TableColumns& table);

struct ColumnStyle {
  DecimalMark mark = DecimalMark::Point;
  std::string unit{};
  CalendarStyle calendar{};
};

// How each column is read, and a note wherever that is only its likeliest reading.
struct TableStyle {
  std::vector<ColumnStyle> columns{};
  bool time_is_calendar = false;
  std::vector<std::string> assumptions{};
};

// `delimiter` is that of CSV. In other formats, a column says nothing of its neighbours.
TableStyle settle_style(const Binding& binding, std::span<const ColumnEvidence> evidence,
                        std::optional<char> delimiter, const ReadOptions& options);

// Nothing unless it is a number with the column's unit, or missing.
std::optional<double> parse_styled(std::string_view cell, const ColumnStyle& style,
                                   const MissingValues& missing);

}  // namespace spillway
