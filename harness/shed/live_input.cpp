#include <algorithm>
#include <cmath>

#include <spillway/harness/input/filter_use.hpp>
#include <spillway/harness/shed/live_input.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/interrupt.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

Selection selection_of(const TraceSpec& spec) {
  const TraceColumns& columns = spec.columns[Side::Left];
  Selection selection{columns.time, columns.labels};
  if (spec.has_sides) {
    selection.labels.insert(selection.labels.begin(), columns.key);
    selection.labels.push_back(spec.side);
  }
  selection.numbers.reserve(columns.numbers.size());
  for (const NumberColumn& number : columns.numbers) selection.numbers.push_back(number.wanted);
  return selection;
}

ReadOptions options_of(const TraceSpec& spec) {
  ReadOptions options = spec.read;
  options.chunking.is_live = may_pause(spec.operands.front());
  return options;
}

}  // namespace

LiveInput::LiveInput(const TraceSpec& spec, Console& console)
    : spec_(spec),
      columns_(spec.columns[Side::Left]),
      console_(console),
      reader_(spec.operands.front(), options_of(spec), selection_of(spec)),
      clock_(reader_.decoder().time_is_calendar(), spec.time_unit, std::nullopt),
      side_names_(spec.sides) {
  FilterUse filters(spec.read.where);
  filters.add(reader_, console);
  if (!dialect().columns.empty()) filters.check();
}

void LiveInput::feed(RowSink& sink) {
  bool is_whole = false;
  try {
    is_whole = run_until_interrupted(
        [&] { reader_.read([&](const RecordBlock& block) { take(block, sink); }, console_); });
  } catch (const UserError&) {
    if (counts_.events > 0) finish(sink, false);
    throw;
  }
  finish(sink, is_whole);
  if (counts_.late > 0) {
    console_.warn(fmt::format("dropped {}; --lateness {} would have put them all in order",
                              count_of(counts_.late, "late row"), axis_.spell_duration(most_behind_)));
  }
}

void LiveInput::finish(RowSink& sink, bool is_whole) {
  static_cast<void>(run_until_interrupted([&] {
    while (!waiting_.empty()) release_first(sink);
    sink.finish(is_whole);
  }));
}

// As for a loaded trace, but the first block has to stand for all.
void LiveInput::start(const RecordBlock& block, RowSink& sink) {
  clock_.start(block.records.front());
  axis_.is_calendar = clock_.is_calendar();
  axis_.is_whole =
      !spec_.window.has_unit && !spec_.time_unit && !axis_.is_calendar &&
      std::ranges::all_of(block.records, [](const Record& record) { return record.time.billionths == 0; });
  if (!axis_.is_whole) axis_.unit = spec_.time_unit.value_or(axis_.is_calendar ? 0 : clock_.unit());
  if (!axis_.is_whole && !axis_.is_calendar && !spec_.time_unit) {
    console_.note(fmt::format("{}: by their size, times are Unix {}; --time-unit says otherwise",
                              reader_.name(), unit_name(clock_.unit())));
  }
  if (const std::optional<Duration>& lateness = spec_.lateness) {
    allowed_ = static_cast<Age>(axis_.is_whole && lateness->has_unit
                                    ? TimeAxis{.is_whole = false}.ticks(*lateness) / clock_.unit()
                                    : axis_.ticks(*lateness));
  }
  sink.start(axis_);
}

void LiveInput::take(const RecordBlock& block, RowSink& sink) {
  check_interrupt();
  if (block.records.empty()) return;
  if (!clock_.has_started()) start(block, sink);
  records_ += block.records.size();
  const std::size_t labels = block.labels.size() / block.records.size();
  const std::size_t numbers = block.numbers.size() / block.records.size();
  for (std::size_t at = 0; at < block.records.size(); ++at) {
    const Record& record = block.records[at];
    LiveRow row{0, Side::Left, text_of(block.rows.rows[record.row]),
                std::span(block.labels).subspan(at * labels, labels),
                std::span(block.numbers).subspan(at * numbers, numbers)};
    if (check(block, record, row) && place(block, record, row)) put_in_order(row, sink);
  }
  if (is_live()) sink.pause();
}

// Finds the row's side, and whether its numbers are allowed.
bool LiveInput::check(const RecordBlock& block, const Record& record, LiveRow& row) {
  if (spec_.has_sides) {
    const std::optional<Side> side = side_names_.side_of(row.labels.back());
    if (!side && side_names_.are_given()) {
      ++counts_.other_side;
      return false;
    }
    if (!side) {
      reader_.reject(block, record, spec_.side.columns[0], side_names_.explain(row.labels.back().text));
      ++rejected_;
      return false;
    }
    row.side = *side;
  }
  for (std::size_t at = 0; at < row.numbers.size() && !lacks_key(row); ++at) {
    const auto& [wanted, rule] = columns_.numbers[at];
    if (rule.allows(row.numbers[at]) || (rule.lapses_with_first && std::isnan(row.numbers[0]))) continue;
    reader_.reject(block, record, wanted.columns[0], rule.broken);
    ++rejected_;
    return false;
  }
  return true;
}

// Finds the row's time, and whether it comes too late.
bool LiveInput::place(const RecordBlock& block, const Record& record, LiveRow& row) {
  const Decimal stamp = clock_.time_of(record);
  if (axis_.is_whole && stamp.billionths != 0) {
    // Not a bad row, which --skip-bad would pass over.
    refuse(
        "{}: line {}: this time has a fraction, but the stream began with whole numbers and is being counted "
        "in those; add --time-unit s, or whichever unit they have",
        reader_.name(), block.first_line + block.rows.rows[record.row].line);
  }
  const std::optional<Time> time = axis_.is_whole ? stamp.whole : clock_.in_nanoseconds(stamp);
  if (!time) {
    reader_.reject(block, record, columns_.time.columns[0], clock_.why_not_nanoseconds(stamp));
    ++rejected_;
    return false;
  }
  if (*time < latest_ && elapsed(*time, latest_) > allowed_) {
    most_behind_ = std::max(most_behind_, elapsed(*time, latest_));
    ++counts_.late;
    return false;
  }
  clock_.advance(stamp);
  latest_ = std::max(latest_, *time);
  row.time = *time;
  counts_.empty_key += lacks_key(row) ? 1U : 0U;
  return true;
}

// The reader lets empty cells be missing or extra at a row's end, which would shift any added column.
std::string_view LiveInput::text_of(const Row& row) {
  const std::size_t width = dialect().columns.size();
  std::string_view text = row.text;
  for (std::size_t cells = row.cells; cells > width; --cells)
    text = text.substr(0, text.rfind(dialect().delimiter));
  if (row.cells >= width) return text;
  return padded_.assign(text).append(width - row.cells, dialect().delimiter);
}

void LiveInput::put_in_order(const LiveRow& row, RowSink& sink) {
  if (!lacks_key(row)) {
    ++counts_.events;
    if (allowed_ == 0) return sink.take(row);
    waiting_.push_back({counts_.events, StoredRow(row)});
    std::push_heap(waiting_.begin(), waiting_.end());
  }
  // A row waits until no row that is still allowed could come before it.
  while (!waiting_.empty() && elapsed(waiting_.front().stored.row().time, latest_) >= allowed_)
    release_first(sink);
}

void LiveInput::release_first(RowSink& sink) {
  std::pop_heap(waiting_.begin(), waiting_.end());
  const StoredRow first = std::move(waiting_.back().stored);
  waiting_.pop_back();
  sink.take(first.row());
}

std::string LiveInput::summary() const {
  std::string skipped = with_commas(counts_.late) + " late";
  for (const auto& [rows, fate] : {std::pair{counts_.empty_key, "with an empty key"},
                                   {counts_.other_side, "of neither side"},
                                   {reader_.filtered(), "left out by --where"},
                                   {reader_.bad(), "bad"}}) {
    if (rows > 0) skipped += fmt::format(", {} {}", with_commas(rows), fate);
  }
  return fmt::format("read {} ({})",
                     count_of(records_ - rejected_ + reader_.filtered() + reader_.bad(), "row"), skipped);
}

}  // namespace spillway
