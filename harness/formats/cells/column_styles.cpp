#include <algorithm>
#include <cmath>
#include <tuple>

#include <spillway/harness/formats/cells/column_styles.hpp>
#include <spillway/harness/support/message.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// What a table's columns show together.
struct ShownMarks {
  bool point = false;
  bool comma = false;
};

ShownMarks marks_shown_by(std::span<const ColumnEvidence> evidence) {
  const auto some_show = [&](DecimalMark mark) {
    return std::ranges::count(evidence, mark, &ColumnEvidence::mark) > 0;
  };
  return {some_show(DecimalMark::Point), some_show(DecimalMark::Comma)};
}

// Others may confirm that a column's mark is decimal. A list or a version number among them must not make it
// a thousands separator, unless the delimiter speaks for that too.
DecimalMark mark_among(const ColumnEvidence& column, const ShownMarks& others, char delimiter) {
  const bool comma = others.comma && delimiter != ',';
  if (column.has_ambiguous_number && others.point != comma) {
    if (others.point && (column.has_point || (delimiter != ';' && !others.comma))) return DecimalMark::Point;
    if (comma && !column.has_point) return DecimalMark::Comma;
  }
  return comma || delimiter == ';' ? DecimalMark::Unknown : DecimalMark::ProbablyPoint;
}

// The format under which a number such as 20130101101500 is a recent date, or null.
const char* format_of_packed_date(const std::string& number) {
  if (parse_digits(number) < 0 || !(number.starts_with("19") || number.starts_with("20"))) return nullptr;
  if (parse_calendar(number.substr(0, 8), {}).fault != CalendarFault::None) return nullptr;
  if (number.size() == 8) return "%Y%m%d";
  if (number.size() == 12) return "%Y%m%d%H%M";
  return number.size() == 14 ? "%Y%m%d%H%M%S" : nullptr;
}

void note_other_dates(const ColumnEvidence& time, std::vector<std::string>& notes) {
  const std::string shown = in_quotes(time.first_value);
  if (may_start_with_year(time.first_value))
    notes.push_back(message(
        "{} was read with the year last; if it is first, give `time-format`, such as '%y/%m/%d %H:%M:%S'",
        shown));
  if (const char* format = format_of_packed_date(time.first_value))
    notes.push_back(
        message("{} was read as a number; if it is a date, give `time-format` '{}'", shown, format));
}

// A name speaks of its own column, so it goes before the user's zone.
void take_zone_from(const std::string& name, absl::TimeZone& zone, std::vector<std::string>& notes) {
  const bool is_utc = zone == absl::UTCTimeZone();
  if (const std::optional<int> offset = offset_in_name(name)) {
    if (std::exchange(zone, absl::FixedTimeZone(*offset)) != zone)
      notes.push_back(
          fmt::format("times without an offset have that in their column's name, {}", in_quotes(name)));
    return;
  }
  const std::size_t start = name.find_last_of("( ") + 1;
  const std::string word = name.substr(start, name.find(')', start) - start);
  absl::TimeZone named;
  if (word.find('/') != std::string::npos && word.find('.') == std::string::npos && word[0] != '/' &&
      absl::LoadTimeZone(word, &named) && std::exchange(zone, named) != named)
    notes.push_back(
        fmt::format("times without an offset are in the zone of their column's name, {}", in_quotes(name)));
  if (is_utc && start > 0 && is_zone_abbreviation(word))
    notes.push_back(message(
        "times without an offset were read as UTC; if {} is their zone, give its place with `zone`", word));
}

void settle_time(const Binding& binding, std::span<const ColumnEvidence> evidence, TableStyle& style) {
  const ColumnEvidence& seen = evidence[binding.time[0]];
  CalendarStyle& calendar = style.columns[binding.time[0]].calendar;
  style.time_is_calendar =
      binding.time.size() > 1 || !calendar.format.empty() || seen.is_calendar.value_or(true);
  if (seen.order != DateOrder::Unknown && calendar.format.empty())
    style.assumptions.push_back(
        fmt::format("dates have the {} first", seen.order == DateOrder::DayFirst ? "day" : "month"));
  if (binding.time.size() == 1 && calendar.format.empty()) note_other_dates(seen, style.assumptions);
  if (!style.time_is_calendar || seen.has_zone) return;
  for (const std::size_t part : binding.time)
    take_zone_from(binding.table.names[part], calendar.zone, style.assumptions);
}

}  // namespace

void ColumnEvidence::add(std::string_view cell) {
  const auto is_number = [](std::string_view text) {
    return parse_number(text, DecimalMark::Point) || parse_number(text, DecimalMark::Comma);
  };
  if (unit == "" && parse_digits(cell) >= 0) return;
  if (!is_calendar && !is_missing_time(cell)) ++cells;
  std::string_view own_unit;
  if (!is_number(cell)) {
    if (const CalendarFault fault = parse_calendar(cell, {}).fault; fault != CalendarFault::NotATime) {
      if (!is_calendar) std::tie(is_calendar, first_value) = std::pair(true, cell);
      if (order == DateOrder::Unknown) order = order_shown_by(cell);
      has_ambiguous_date = has_ambiguous_date || fault == CalendarFault::UnknownOrder;
      return;
    }
    own_unit = unit_of(cell);
    if (own_unit.empty()) return;
    cell = without_unit(cell, own_unit);
  }
  // One bare number shows that there is no unit, but only a bad value.
  if (!unit || own_unit.empty()) unit = own_unit;
  if (own_unit != *unit) return;
  if (!is_calendar) std::tie(is_calendar, first_value) = std::pair(false, cell);
  has_point = has_point || cell.find('.') != std::string_view::npos;
  if (!mark) mark = mark_shown_by(cell);
  has_ambiguous_number = has_ambiguous_number || (!mark && is_ambiguous_number(cell));
}

std::vector<ColumnEvidence> first_evidence(const TableColumns& table) {
  std::vector<ColumnEvidence> evidence(table.own());
  for (const std::string& value : table.folder_values) evidence.emplace_back().add(value);
  return evidence;
}

[[gnu::cold]] TableStyle settle_style(const Binding& binding, std::span<const ColumnEvidence> evidence,
                                      std::optional<char> delimiter, const ReadOptions& options) {
  TableStyle style;
  const ShownMarks others = delimiter ? marks_shown_by(evidence.first(binding.table.own())) : ShownMarks{};
  for (const ColumnEvidence& column : evidence) {
    const DecimalMark found = column.mark.value_or(mark_among(column, others, delimiter.value_or(',')));
    // Such a number has a point, whatever is said for the other side's file.
    const bool has_own_point =
        column.is_typed || (!delimiter && column.has_point && options.decimal == DecimalMark::Comma);
    const bool is_date = column.is_typed && column.is_calendar == true;
    style.columns.push_back(
        {has_own_point ? found : options.decimal.value_or(found),
         column.unit.value_or(""),
         {column.order, options.calendar.zone, is_date ? TimeFormat() : options.calendar.format}});
  }
  if (!binding.time.empty()) settle_time(binding, evidence, style);
  for (const std::size_t column : binding.styled) {
    const std::string name = in_quotes(binding.table.names[column]);
    const auto& [mark, unit, calendar] = style.columns[column];
    if (!unit.empty())
      style.assumptions.push_back(
          fmt::format("column {} was read without its unit, {}", name, in_quotes(unit)));
    const bool is_comma = mark == DecimalMark::Comma;
    const bool is_unusual = is_comma || (mark != DecimalMark::Unknown && (others.comma || delimiter == ';'));
    if (is_unusual && !options.decimal && !evidence[column].mark && evidence[column].has_ambiguous_number)
      style.assumptions.push_back(message("column {} was read with a decimal {}; `decimal` says otherwise",
                                          name, is_comma ? "comma" : "point"));
  }
  return style;
}

std::optional<double> parse_styled(std::string_view cell, const ColumnStyle& style,
                                   const MissingValues& missing) {
  const std::string_view bare = without_unit(cell, style.unit);
  const std::optional<double> number = parse_cell(bare, style.mark, missing);
  const bool lacks_unit = !style.unit.empty() && bare.size() == cell.size();
  return lacks_unit && number && !std::isnan(*number) ? std::nullopt : number;
}

}  // namespace spillway
