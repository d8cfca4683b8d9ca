#include <algorithm>
#include <limits>

#include <spillway/harness/input/assumptions.hpp>
#include <spillway/harness/input/column_styles.hpp>
#include <spillway/harness/input/decoders.hpp>
#include <spillway/harness/input/key_table.hpp>
#include <spillway/harness/input/record_decoder.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::vector<std::size_t> find_columns(const TableFile& file, const Wanted& wanted) {
  const Dialect& dialect = file.dialect();
  const std::string& name = file.source().name;
  // An empty file has no columns, and no rows to want them.
  if (dialect.columns.empty()) return {};
  std::vector<std::size_t> columns;
  for (const std::string& column : wanted.columns) {
    if (const auto found = find_column(dialect, column, name)) {
      columns.push_back(*found);
    } else if (wanted.is_optional) {
      return {};
    } else {
      const bool looks_like_data =
          dialect.has_header && std::ranges::any_of(dialect.columns, [](const auto& cell) {
            return !cell.empty() && is_digit(cell.front());
          });
      refuse("{} has no column {}; {}. Name the right one {} {}{}", name, in_quotes(column),
             suggest(column, std::span(dialect.columns).first(dialect.named_columns), "columns"),
             std::string_view(wanted.flag).starts_with('-') ? "with" : "in", wanted.flag,
             looks_like_data ? ", or if the first row is data give --no-header and column numbers" : "");
    }
  }
  return columns;
}

// Files that were joined end to end repeat their header, each perhaps with a byte order mark.
bool repeats(std::string_view header, std::string_view row) {
  if (row.starts_with("\uFEFF")) row.remove_prefix(3);
  return row.starts_with(header.front()) && row == header;
}

}  // namespace

DialectHints hints_for(const ReadOptions& options, const Selection& selection) {
  DialectHints hints{options.delimiter, options.no_header, selection.time.columns};
  for (const auto* group : {&selection.labels, &selection.numbers}) {
    for (const Wanted& wanted : *group) {
      std::vector<std::string>& names = wanted.is_optional ? hints.optional_names : hints.names;
      names.insert(names.end(), wanted.columns.begin(), wanted.columns.end());
    }
  }
  for (const Filter& filter : options.where) hints.optional_names.push_back(filter.column());
  for (const Filter& condition : selection.conditions) hints.names.push_back(condition.column());
  return hints;
}

RecordDecoder::RecordDecoder(const TableFile& file, const std::string& path, const ReadOptions& options,
                             const Selection& selection)
    : dialect_(file.dialect()),
      time_(find_columns(file, selection.time)),
      missing_(options.missing),
      calendar_(options.calendar),
      skip_bad_(options.skip_bad) {
  Columns typed = calendar_.format.empty() ? time_ : Columns{};
  Columns used = time_;
  for (const Wanted& wanted : selection.labels) {
    labels_.push_back(find_columns(file, wanted));
    used.insert(used.end(), labels_.back().begin(), labels_.back().end());
  }
  for (const Wanted& wanted : selection.numbers) {
    numbers_.push_back(find_columns(file, wanted));
    typed.insert(typed.end(), numbers_.back().begin(), numbers_.back().end());
  }
  for (const Filter& filter : options.where) {
    const auto column = find_column(dialect_, filter.column(), file.source().name);
    if (!column) continue;
    filters_.push_back({filter, *column, calendar_});
    (filter.compares_numbers() || filter.compares_dates() ? typed : used).push_back(*column);
  }
  for (const Filter& condition : selection.conditions) {
    for (const std::size_t column : find_columns(file, {{condition.column()}, "the where of --queries"})) {
      conditions_.push_back({condition, column, calendar_});
      (condition.compares_numbers() || condition.compares_dates() ? typed : used).push_back(column);
    }
  }
  used.insert(used.end(), typed.begin(), typed.end());
  least_cells_ = std::max(dialect_.named_columns, used.empty() ? 0 : std::ranges::max(used) + 1);

  const auto evidence = gather_evidence(file, path, hints_for(options, selection), typed);
  marks_ = settle_marks(evidence, dialect_, options);
  for (BoundFilter& bound : filters_) bound.calendar.order = evidence[bound.column].order;
  for (BoundFilter& bound : conditions_) bound.calendar.order = evidence[bound.column].order;
  assumptions_ = list_assumptions(dialect_, evidence, marks_, time_, typed, options);
  if (time_.empty()) return;
  calendar_.order = evidence[time_[0]].order;
  time_is_calendar_ =
      time_.size() > 1 || !calendar_.format.empty() || evidence[time_[0]].is_calendar.value_or(true);
  time_is_plain_ = !time_is_calendar_ && missing_.empty();
}

bool RecordDecoder::applies(const Filter& filter) const {
  return std::ranges::any_of(filters_,
                             [&](const BoundFilter& bound) { return bound.filter.text() == filter.text(); });
}

void RecordDecoder::decode(RecordBlock& block) const {
  block.had_latin1 = convert_latin1_lines(block.text);
  split_rows(block.text, dialect_, block.rows);
  block.records.clear();
  block.labels.clear();
  block.numbers.clear();
  block.filtered = block.repeated_headers = block.bad = 0;
  block.first_fault.reset();

  RowFault fault;
  for (const Row& row : block.rows.rows) {
    if (dialect_.has_header && repeats(dialect_.header, row.text)) {
      ++block.repeated_headers;
      continue;
    }
    const Outcome outcome = decode_row(row, block, fault);
    if (outcome == Outcome::Filtered) ++block.filtered;
    if (outcome != Outcome::Bad) continue;
    fault.line = row.line;
    if (block.bad++ == 0) block.first_fault = fault;
    if (!skip_bad_) return;
  }
}

[[gnu::always_inline]] inline RecordDecoder::Outcome RecordDecoder::decode_row(const Row& row,
                                                                               RecordBlock& block,
                                                                               RowFault& fault) const {
  const Cells cells = block.rows.cells_of(row);
  if ((row.fault != nullptr || cells.size() != dialect_.columns.size()) &&
      !has_right_width(row, cells, fault)) {
    return Outcome::Bad;
  }
  if (!filters_.empty()) {
    if (const Outcome outcome = apply_filters(cells, fault); outcome != Outcome::Kept) return outcome;
  }
  Record record{.time = {}, .row = static_cast<std::uint32_t>(&row - block.rows.rows.data())};
  const std::int64_t digits = time_is_plain_ ? parse_digits(cells[time_[0]]) : -1;
  if (digits >= 0) {
    record.time.whole = digits;
  } else if (!time_.empty() && !read_time(cells, record, fault)) {
    return Outcome::Bad;
  }

  for (const Columns& columns : numbers_) {
    const std::optional<double> number = columns.empty()
                                             ? std::numeric_limits<double>::quiet_NaN()
                                             : parse_cell(cells[columns[0]], marks_[columns[0]], missing_);
    if (!number) {
      fault = {.column = dialect_.columns[columns[0]],
               .why = number_fault(cells[columns[0]], marks_[columns[0]])};
      block.numbers.resize(block.records.size() * (numbers_.size() + conditions_.size()));
      return Outcome::Bad;
    }
    block.numbers.push_back(*number);
  }
  if (!conditions_.empty() && !read_conditions(cells, block, fault)) return Outcome::Bad;
  for (const Columns& columns : labels_) {
    const bool is_plain = columns.size() == 1 && missing_.empty();
    const std::string_view text = is_plain ? cells[columns[0]] : label_text(cells, columns, block.rows);
    Label& label = block.labels.emplace_back();
    label.text = {text.data(), text.size()};
    label.hash = hash_key(text);
  }
  block.records.push_back(record);
  return Outcome::Kept;
}

bool RecordDecoder::has_right_width(const Row& row, Cells cells, RowFault& fault) const {
  const std::size_t width = dialect_.columns.size();
  const char* yardstick = dialect_.has_header ? "header" : "first row";
  if (row.fault != nullptr) {
    fault = {.why = row.fault};
  } else if (cells.size() < least_cells_) {
    fault = {.column = dialect_.columns[cells.size()],
             .why = fmt::format("the row ends before this column: it has {}, and the {} has {}",
                                count_of(cells.size(), "cell"), yardstick, least_cells_)};
  } else if (cells.size() > width && !std::ranges::all_of(cells.subspan(width), &std::string_view::empty)) {
    fault = {
        .why = fmt::format("the row has {} cells, and the {} has {}; a cell that holds {} must be in quotes",
                           cells.size(), yardstick, width, in_quotes({&dialect_.delimiter, 1}))};
  } else {
    return true;
  }
  return false;
}

RecordDecoder::Outcome RecordDecoder::apply_filters(Cells cells, RowFault& fault) const {
  Outcome outcome = Outcome::Kept;
  for (const BoundFilter& bound : filters_) {
    const std::string_view cell = cells[bound.column];
    const std::optional<bool> passes =
        bound.filter.passes(cell, marks_[bound.column], missing_, bound.calendar);
    if (passes == false) return Outcome::Filtered;
    if (passes) continue;
    outcome = Outcome::Bad;
    explain_filter(bound, cell, fault);
  }
  return outcome;
}

bool RecordDecoder::read_conditions(Cells cells, RecordBlock& block, RowFault& fault) const {
  for (const BoundFilter& bound : conditions_) {
    const std::string_view cell = cells[bound.column];
    const std::optional<bool> passes =
        bound.filter.passes(cell, marks_[bound.column], missing_, bound.calendar);
    if (!passes) {
      explain_filter(bound, cell, fault);
      block.numbers.resize(block.records.size() * (numbers_.size() + conditions_.size()));
      return false;
    }
    block.numbers.push_back(*passes ? 1 : 0);
  }
  return true;
}

void RecordDecoder::explain_filter(const BoundFilter& bound, std::string_view cell, RowFault& fault) const {
  fault = {.column = dialect_.columns[bound.column],
           .why = bound.filter.compares_dates()
                      ? explain(parse_calendar(cell, bound.calendar).fault, cell, bound.calendar)
                      : number_fault(cell, marks_[bound.column])};
}

bool RecordDecoder::read_time(Cells cells, Record& record, RowFault& fault) const {
  std::string_view text = cells[time_[0]];
  if (!time_is_calendar_) {
    const std::optional<Decimal> number = parse_decimal(text, marks_[time_[0]]);
    if (!number ||
        (!missing_.empty() && missing_.has_number(parse_number(text, marks_[time_[0]]).value_or(0)))) {
      explain_time(number ? "" : text, CalendarFault::NotATime, fault);
      return false;
    }
    record.time = *number;
    return true;
  }
  std::string whole;
  if (time_.size() > 1) {
    whole = text;
    for (const std::size_t column : std::span(time_).subspan(1)) {
      if (cells[column].empty()) {
        fault = {.column = dialect_.columns[column], .why = "the time is missing"};
        return false;
      }
      (whole += ' ') += cells[column];
    }
    text = whole;
  }
  const CalendarTime date = parse_calendar(text, calendar_);
  if (date.fault != CalendarFault::None) {
    explain_time(text, date.fault, fault);
    return false;
  }
  record.time.whole = date.time;
  record.repeats_after = date.repeats_after;
  return true;
}

void RecordDecoder::explain_time(std::string_view text, CalendarFault why, RowFault& fault) const {
  fault.column = dialect_.columns[time_[0]];
  const DecimalMark mark = marks_[time_[0]];
  if (is_usual_missing(text) || missing_.has_text(text)) {
    fault.why = "the time is missing";
  } else if (time_is_calendar_) {
    fault.why = explain(why, text, calendar_);
  } else if (parse_number(text, mark)) {
    fault.why = in_quotes(text) + " does not fit in 64 bits; count in a coarser unit";
  } else if (is_ambiguous_number(text) || mark_shown_by(text)) {
    fault.why = number_fault(text, mark);
  } else {
    fault.why = in_quotes(text) + " is not a number, as the file's other times are";
  }
}

std::string_view RecordDecoder::label_text(Cells cells, const Columns& columns, Rows& rows) const {
  const auto is_empty = [&](std::size_t column) {
    return cells[column].empty() || missing_.has_text(cells[column]);
  };
  if (columns.empty() || std::ranges::any_of(columns, is_empty)) return {};
  if (columns.size() == 1) return cells[columns[0]];
  std::string& text = rows.rewritten.emplace_back(cells[columns[0]]);
  for (const std::size_t column : std::span(columns).subspan(1)) (text += kKeyPartSeparator) += cells[column];
  return text;
}

}  // namespace spillway
