#include <algorithm>
#include <cmath>

#include <spillway/harness/formats/cells/cell_parser.hpp>
#include <spillway/harness/formats/cells/column_profiler.hpp>
#include <spillway/harness/support/message.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

void add_row_texts(const CellBatch& cells, std::span<RowFault> faults) {
  for (RowFault& fault : faults) {
    const auto row =
        static_cast<std::size_t>(std::ranges::lower_bound(cells.lines, fault.line) - cells.lines.begin());
    if (row < cells.rows.texts.size() && cells.lines[row] == fault.line) fault.text = cells.rows.texts[row];
  }
}

}  // namespace

CellParser::CellParser(Binding binding, TableStyle style, const ReadOptions& options,
                       const TableRequest& request)
    : binding_(std::move(binding)),
      style_(std::move(style)),
      missing_(options.missing),
      wants_profiles_(request.wants_profiles),
      skips_bad_(options.skip_bad) {}

TableSchema CellParser::schema(TableFormat format) const {
  TableSchema schema{binding_.table.table,    {},
                     binding_.applies,        !binding_.time.empty(),
                     style_.time_is_calendar, std::move(format)};
  for (const std::size_t column : binding_.table.listed())
    schema.columns.push_back(binding_.table.names[column]);
  for (const auto& [request, cells] : binding_.columns)
    schema.units.push_back(
        request.type == ColumnType::Number && !cells.empty() ? style_.columns[cells[0]].unit : "");
  return schema;
}

void CellParser::parse(CellBatch& cells, ColumnBatch& batch) const {
  const TableColumns& table = binding_.table;
  cells.columns.resize(table.names.size());
  for (std::size_t at = 0; at < table.folder_values.size(); ++at)
    cells.columns[table.own() + at].texts.assign(cells.lines.size(), table.folder_values[at]);
  batch.columns.resize(binding_.columns.size());
  batch.filtered = batch.untimed = 0;
  Pass pass{cells, batch};
  apply_filters(pass);
  // The time is first, since a row without one need have nothing else.
  for (const ColumnType type : {ColumnType::Timestamp, ColumnType::Number, ColumnType::Condition}) {
    for (std::size_t at = 0; at < binding_.columns.size(); ++at) {
      const BoundColumn& bound = binding_.columns[at];
      if (bound.request.type != type) continue;
      if (type == ColumnType::Timestamp) parse_times(bound, pass, batch.columns[at]);
      if (type == ColumnType::Number) parse_numbers(bound, pass, batch.columns[at]);
      if (type == ColumnType::Condition) parse_conditions(bound, pass, batch.columns[at]);
    }
  }
  std::ranges::sort(batch.faults, {}, &RowFault::line);
  add_row_texts(cells, batch.faults);
  for (std::size_t row = 0; !skips_bad_ && !batch.faults.empty() && row < cells.lines.size(); ++row) {
    if (cells.lines[row] > batch.faults.front().line) pass.leave_out(row, Fate::Dropped);
  }
  if (wants_profiles_) profile(pass);
  if (pass.has_gaps) close_gaps(pass);
  for (std::size_t at = 0; at < binding_.columns.size(); ++at) {
    if (binding_.columns[at].request.type == ColumnType::RowLength) {
      batch.columns[at].numbers.resize(cells.rows.texts.size());
      std::ranges::transform(cells.rows.texts, batch.columns[at].numbers.begin(),
                             [](std::string_view row) { return static_cast<double>(row.size()); });
    }
    if (binding_.columns[at].request.type == ColumnType::Text)
      copy_texts(binding_.columns[at], cells, batch.columns[at].texts);
  }
  batch.rows.assign(cells.rows.texts, cells.rows.buffer);
  batch.line_offsets.swap(cells.lines);
}

// A row that one filter leaves out is not bad for another.
void CellParser::apply_filters(Pass& pass) const {
  std::vector<std::pair<std::size_t, const BoundColumn*>> undecided;
  for (const BoundColumn& filter : binding_.filters) {
    const std::vector<std::string_view>& texts = pass.cells.columns[filter.cells[0]].texts;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const std::optional<bool> verdict = pass.fates[row] != Fate::Kept ? true : meets(filter, texts[row]);
      if (!verdict) undecided.emplace_back(row, &filter);
      if (verdict != false) continue;
      pass.leave_out(row, Fate::Dropped);
      ++pass.batch.filtered;
    }
  }
  for (const auto& [row, filter] : undecided) {
    if (pass.fates[row] == Fate::Kept) reject_value(*filter, row, pass);
  }
}

std::optional<bool> CellParser::meets(const BoundColumn& condition, std::string_view cell) const {
  const Filter& filter = condition.request.condition;
  const ColumnStyle& style = style_.columns[condition.cells[0]];
  // A seat 7A is not 7, so only an order can be of numbers with a unit.
  if (filter.number && filter.orders() && !style.unit.empty()) {
    if (!parse_styled(cell, style, missing_)) return std::nullopt;
    cell = without_unit(cell, style.unit);
  }
  return passes(filter, cell, style.mark, missing_, style.calendar);
}

void CellParser::parse_conditions(const BoundColumn& bound, Pass& pass, Column& column) const {
  column.numbers.assign(pass.fates.size(), NAN);
  for (std::size_t row = 0; row < pass.fates.size() && !bound.cells.empty(); ++row) {
    if (pass.fates[row] != Fate::Kept) continue;
    const std::optional<bool> verdict = meets(bound, pass.cells.columns[bound.cells[0]].texts[row]);
    column.numbers[row] = verdict == true ? 1 : 0;
    if (!verdict) reject_value(bound, row, pass);
  }
}

void CellParser::parse_numbers(const BoundColumn& bound, Pass& pass, Column& column) const {
  column.numbers.assign(pass.fates.size(), NAN);
  if (bound.cells.empty()) return;
  const CellColumn& cells = pass.cells.columns[bound.cells[0]];
  for (std::size_t row = 0; row < cells.numbers.size(); ++row) {
    if (missing_.empty() || !missing_.has_number(cells.numbers[row]))
      column.numbers[row] = cells.numbers[row];
  }
  const ColumnStyle& style = style_.columns[bound.cells[0]];
  for (std::size_t row = 0; cells.numbers.empty() && row < pass.fates.size(); ++row) {
    if (pass.fates[row] != Fate::Kept) continue;
    const std::optional<double> number = parse_styled(cells.texts[row], style, missing_);
    column.numbers[row] = number.value_or(0);
    if (!number) reject_value(bound, row, pass);
  }
}

void CellParser::parse_times(const BoundColumn& bound, Pass& pass, Column& column) const {
  const std::size_t rows = pass.fates.size();
  column.whole.resize(rows);
  column.billionths.assign(rows, 0);
  column.repeats_after.assign(rows, 0);
  if (bound.cells.empty()) return;
  CellColumn& cells = pass.cells.columns[bound.cells[0]];
  if (!cells.times.empty()) {
    column.whole.swap(cells.times);
    const bool has_markers = !style_.time_is_calendar && !missing_.empty();
    for (std::size_t row = 0; row < rows; ++row) {
      const bool is_missing = column.whole[row] == kMissingTime ||
                              (has_markers && missing_.has_number(static_cast<double>(column.whole[row])));
      if (is_missing && pass.fates[row] == Fate::Kept) pass.leave_out(row, Fate::Untimed);
    }
    return;
  }
  const bool may_be_digits = !style_.time_is_calendar && missing_.empty();
  if (may_be_digits && parse_digits(cells.texts, cells.buffer, column.whole)) return;
  for (std::size_t row = 0; row < rows; ++row) {
    if (pass.fates[row] != Fate::Kept || (may_be_digits && column.whole[row] >= 0)) continue;
    style_.time_is_calendar ? parse_time(bound, row, pass, column)
                            : parse_numeric_time(bound.cells[0], row, pass, column);
  }
}

void CellParser::parse_time(const BoundColumn& bound, std::size_t row, Pass& pass, Column& column) const {
  const auto text_of = [&](std::size_t cell) { return pass.cells.columns[cell].texts[row]; };
  const auto is_missing = [&](std::size_t cell) {
    return is_missing_time(text_of(cell)) || missing_.has_text(text_of(cell));
  };
  std::string_view text = text_of(bound.cells[0]);
  std::string whole;
  for (const std::size_t cell : std::span(bound.cells).subspan(1))
    text = whole = fmt::format("{} {}", text, text_of(cell));
  const CalendarStyle& calendar = style_.columns[bound.cells[0]].calendar;
  const CalendarTime date = parse_calendar(text, calendar);
  column.whole[row] = date.time;
  column.repeats_after[row] = date.repeats_after;
  if (date.fault == CalendarFault::None && missing_.empty() && bound.cells.size() == 1) return;
  if (std::ranges::all_of(bound.cells, is_missing)) return pass.leave_out(row, Fate::Untimed);
  if (const auto part = std::ranges::find_if(bound.cells, is_missing); part != bound.cells.end())
    return reject(*part, row, "this part of the time is missing", pass);
  if (date.fault != CalendarFault::None)
    reject(bound.cells[0], row, explain(date.fault, text, calendar), pass);
}

void CellParser::parse_numeric_time(std::size_t cell, std::size_t row, Pass& pass, Column& column) const {
  const std::string_view text = pass.cells.columns[cell].texts[row];
  const DecimalMark mark = style_.columns[cell].mark;
  const std::optional<Decimal> number = parse_decimal(text, mark);
  if (number ? !missing_.empty() && missing_.has_number(parse_number(text, mark).value_or(0))
             : is_missing_time(text) || missing_.has_text(text))
    return pass.leave_out(row, Fate::Untimed);
  if (number) {
    column.whole[row] = number->whole;
    column.billionths[row] = number->billionths;
  } else if (parse_number(text, mark)) {
    reject(cell, row, in_quotes(text) + " does not fit in 64 bits; count in a coarser unit", pass);
  } else if (is_ambiguous_number(text) || mark_shown_by(text)) {
    reject(cell, row, number_fault(text, mark), pass);
  } else {
    reject(cell, row,
           in_quotes(text) + message(" is not a number; write the times as numbers or as dates throughout, "
                                     "or describe them with `time-format`"),
           pass);
  }
}

void CellParser::reject_value(const BoundColumn& bound, std::size_t row, Pass& pass) const {
  const std::size_t cell = bound.cells[0];
  const std::string_view text = pass.cells.columns[cell].texts[row];
  const auto& [mark, unit, calendar] = style_.columns[cell];
  if (bound.request.condition.date)
    return reject(cell, row, explain(parse_calendar(text, calendar).fault, text, calendar), pass);
  const bool lacks_unit = !unit.empty() && parse_number(text, mark);
  reject(cell, row,
         lacks_unit ? fmt::format("{} lacks the unit {} of the column's first value; give them all one unit",
                                  in_quotes(text), in_quotes(unit))
                    : number_fault(without_unit(text, unit), mark),
         pass);
}

void CellParser::reject(std::size_t cell, std::size_t row, std::string why, Pass& pass) const {
  pass.batch.faults.push_back({pass.cells.lines[row], binding_.table.names[cell], std::move(why)});
  pass.leave_out(row, Fate::Dropped);
}

void CellParser::profile(Pass& pass) const {
  pass.batch.profiles.clear();
  std::vector<std::string_view> kept;
  for (const std::size_t column : binding_.table.listed()) {
    const CellColumn& cells = pass.cells.columns[column];
    kept.clear();
    for (std::size_t row = 0; pass.has_gaps && row < pass.fates.size(); ++row) {
      if (pass.fates[row] != Fate::Dropped) kept.push_back(cells.texts[row]);
    }
    pass.batch.profiles.push_back(
        profile_cells(pass.has_gaps ? kept : cells.texts, cells.buffer, style_.columns[column], missing_));
  }
}

void CellParser::close_gaps(Pass& pass) {
  const auto close = [&](auto& values) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < std::min(values.size(), pass.fates.size()); ++row) {
      values[kept] = values[row];
      kept += pass.fates[row] == Fate::Kept ? 1U : 0U;
    }
    values.resize(kept);
  };
  pass.batch.untimed = static_cast<std::uint64_t>(std::ranges::count(pass.fates, Fate::Untimed));
  close(pass.cells.lines);
  close(pass.cells.rows.texts);
  for (CellColumn& column : pass.cells.columns) close(column.texts);
  for (Column& column : pass.batch.columns) {
    close(column.numbers);
    close(column.whole);
    close(column.billionths);
    close(column.repeats_after);
  }
}

// A text of several columns is missing if any of them is.
void CellParser::copy_texts(const BoundColumn& bound, const CellBatch& cells, TextColumn& column) const {
  if (bound.cells.size() == 1 && missing_.empty())
    return column.assign(cells.columns[bound.cells[0]].texts, cells.columns[bound.cells[0]].buffer);
  column.clear();
  std::string parts;
  for (std::size_t row = 0; row < cells.lines.size(); ++row) {
    const auto text_of = [&](std::size_t cell) { return cells.columns[cell].texts[row]; };
    const auto is_missing = [&](std::size_t cell) {
      return text_of(cell).empty() || missing_.has_text(text_of(cell));
    };
    parts.clear();
    if (std::ranges::none_of(bound.cells, is_missing)) {
      for (const std::size_t cell : bound.cells) (parts += text_of(cell)) += kKeyPartSeparator;
    }
    column.push_back(std::string_view(parts).substr(0, parts.size() - 1));
  }
}

}  // namespace spillway
