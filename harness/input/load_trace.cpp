#include <algorithm>
#include <set>

#include <spillway/harness/input/filter_use.hpp>
#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/input/paths.hpp>
#include <spillway/harness/input/record_reader.hpp>
#include <spillway/harness/input/side_names.hpp>
#include <spillway/harness/input/trace_builder.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

Selection selection_of(const TraceColumns& columns) {
  Selection selection{columns.time, {columns.key}, {}, columns.conditions};
  selection.labels.insert(selection.labels.end(), columns.labels.begin(), columns.labels.end());
  for (const NumberColumn& number : columns.numbers) selection.numbers.push_back(number.wanted);
  return selection;
}

const NumberColumn* first_broken(std::span<const NumberColumn> columns, std::span<const double> values) {
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const NumberRule& rule = columns[at].rule;
    if (!rule.allows(values[at]) && !(rule.lapses_with_first && std::isnan(values[0]))) return &columns[at];
  }
  return nullptr;
}

class Loader {
 public:
  Loader(const TraceSpec& spec, Console& console, const TraceWatcher& watcher)
      : spec_(spec),
        console_(console),
        watcher_(watcher),
        filters_(spec.read.where),
        has_side_column_(spec.has_sides && spec.operands.size() == 1),
        builder_(spec.by_rows || !spec.window.has_unit, spec.time_unit, spec.sample,
                 spec.columns[Side::Left].numbers.size() + spec.columns[Side::Left].conditions.size(),
                 spec.columns[Side::Left].labels.size()),
        side_names_(spec.sides) {}

  Trace load() {
    for (std::size_t operand = 0; operand < spec_.operands.size(); ++operand) {
      load_operand(spec_.operands[operand], spec_.has_sides ? kSides.at(operand) : Side::Left);
    }
    filters_.check();
    Trace trace = builder_.finish();
    give_notes(trace);
    return trace;
  }

 private:
  static constexpr std::size_t kPrefetchDistance = 8;

  void load_operand(const std::string& operand, Side side) {
    const InputCounts before = builder_.counts();
    const std::vector<std::string> paths = expand_path(operand);
    console_.begin("reading " + operand, paths.size());
    Selection selection = selection_of(spec_.columns[side]);
    if (spec_.by_rows) selection.time = {};
    if (has_side_column_) selection.labels.push_back(spec_.side);
    for (const std::string& path : paths) {
      load_file(path, selection, side);
      console_.advance();
    }
    if (builder_.counts().events == before.events) refuse_as_empty(operand, before);
  }

  void load_file(const std::string& path, const Selection& selection, Side side) {
    RecordReader reader(path, spec_.read, selection);
    filters_.add(reader, console_);
    const auto operand = static_cast<std::size_t>(side);
    if (watcher_.opened) watcher_.opened(operand, reader);
    FileClock clock(reader.decoder().time_is_calendar(), spec_.time_unit, spec_.lateness);
    InputCounts& counts = builder_.counts();
    const std::uint64_t moved_before = counts.moved;
    const auto take_and_show = [&](const RecordBlock& block) {
      take(block, reader, clock, side);
      if (watcher_.read) watcher_.read(operand, reader, block);
    };
    reader.read(take_and_show, console_);

    counts.filtered += reader.filtered();
    counts.bad += reader.bad();
    counts.peak_waiting = std::max<std::uint64_t>(counts.peak_waiting, clock.peak_waiting());
    if (clock.has_started() && !clock.is_calendar() && !spec_.time_unit)
      guessed_units_.emplace(clock.unit(), side);
    if (counts.moved > moved_before) {
      console_.note(fmt::format("{}: not in time order, so it was sorted; {} moved", reader.name(),
                                count_of(counts.moved - moved_before, "row")));
    }
    if (clock.repeated_times() > 0) {
      console_.note(
          fmt::format("{}: {} in an hour that the clocks repeated; the first is assumed, unless the rows' "
                      "order shows the second",
                      reader.name(), count_of(clock.repeated_times(), "time")));
    }
  }

  void take(const RecordBlock& block, RecordReader& reader, FileClock& clock, Side file_side) {
    if (block.records.empty()) return;
    if (!clock.has_started()) {
      clock.start(block.records.front());
      builder_.begin_run(clock);
      // A window that cannot suit these times should fail now, not after a long read.
      static_cast<void>(builder_.axis().ticks(spec_.window));
    }
    const TraceColumns& columns = spec_.columns[file_side];
    const std::size_t labels = block.labels.size() / block.records.size();
    const std::size_t numbers = block.numbers.size() / block.records.size();
    for (std::size_t at = 0; at < block.records.size(); ++at) {
      if (at + kPrefetchDistance < block.records.size())
        builder_.prefetch(block.labels[(at + kPrefetchDistance) * labels]);
      const Record& record = block.records[at];
      const auto texts = std::span(block.labels).subspan(at * labels, labels);
      const auto values = std::span(block.numbers).subspan(at * numbers, numbers);
      const bool lacks_key = texts.front().text.empty() && !columns.key.columns.empty();
      const std::optional<Side> side = has_side_column_ ? side_names_.side_of(texts.back()) : file_side;
      if (!side && side_names_.are_given()) {
        ++builder_.counts().other_side;
      } else if (!side) {
        reader.reject(block, record, spec_.side.columns[0], side_names_.explain(texts.back().text));
      } else if (const NumberColumn* broken = lacks_key ? nullptr : first_broken(columns.numbers, values)) {
        reader.reject(block, record, broken->wanted.columns[0], broken->rule.broken);
      } else {
        const Decimal stamp = spec_.by_rows ? Decimal{rows_[*side]++} : clock.time_of(record);
        const std::optional<Time> time = builder_.place(stamp, clock);
        if (!time) {
          reader.reject(block, record, columns.time.columns[0], clock.why_not_nanoseconds(stamp));
        } else if (admits(stamp, lacks_key, clock)) {
          builder_.add(*time, *side, texts.front(), values, texts.subspan(1, columns.labels.size()));
        }
      }
    }
    builder_.check_size(reader.name());
  }

  bool admits(const Decimal& stamp, bool lacks_key, FileClock& clock) {
    InputCounts& counts = builder_.counts();
    const FileClock::Order order = spec_.by_rows ? FileClock::Order::InOrder : clock.advance(stamp);
    if (order == FileClock::Order::Late) {
      ++counts.late;
      return false;
    }
    if (lacks_key) {
      ++counts.empty_key;
      return false;
    }
    counts.moved += order == FileClock::Order::Behind ? 1 : 0;
    return true;
  }

  [[noreturn]] void refuse_as_empty(const std::string& operand, const InputCounts& before) {
    const InputCounts& now = builder_.counts();
    std::vector<std::string> reasons;
    for (const auto& [rows, fate] : {std::pair{now.filtered - before.filtered, "failed --where"},
                                     {now.other_side - before.other_side, "matched neither of --sides"},
                                     {now.empty_key - before.empty_key, "had an empty --key"},
                                     {now.bad - before.bad, "could not be read"}}) {
      if (rows > 0) reasons.push_back(count_of(rows, "row") + " " + fate);
    }
    refuse("{} has no events: {}", operand == "-" ? "standard input" : operand,
           reasons.empty() ? "there are no rows of data; check that it is the right file"
                           : joined(reasons, ", and "));
  }

  void give_notes(const Trace& trace) const {
    for (const auto& [unit, side] : guessed_units_) {
      if (trace.axis.is_whole) break;
      console_.note(fmt::format("{}: by their size, times are Unix {}; --time-unit says otherwise",
                                spec_.operands[static_cast<std::size_t>(side)], unit_name(unit)));
    }
    const InputCounts& counts = trace.counts;
    if (counts.empty_key > 0)
      console_.note("skipped " + count_of(counts.empty_key, "row") + " with an empty key");
    if (counts.other_side > 0)
      console_.note("skipped " + count_of(counts.other_side, "row") + " of neither side");
    if (counts.filtered > 0) console_.note("--where left out " + count_of(counts.filtered, "row"));
    if (spec_.lateness) {
      console_.note(fmt::format("{} dropped {}; at the peak, {} waited to be put in order",
                                spec_.lateness->origin, count_of(counts.late, "late row"),
                                count_of(counts.peak_waiting, "row")));
    }
    for (const char* marker : {"NA", "NaN", "null", "NULL", "N/A", "\\N"}) {
      if (!trace.keys.contains(marker)) continue;
      console_.note(
          fmt::format("{0} is a key like any other, and matches itself; --missing {0} makes it empty",
                      shell_word(marker)));
    }
  }

  const TraceSpec& spec_;
  Console& console_;
  const TraceWatcher& watcher_;
  FilterUse filters_;
  bool has_side_column_;
  TraceBuilder builder_;
  SideNames side_names_;
  PerSide<std::int64_t> rows_;
  std::set<std::pair<std::int64_t, Side>> guessed_units_;
};

}  // namespace

Trace load_trace(const TraceSpec& spec, Console& console, const TraceWatcher& watcher) {
  return Loader(spec, console, watcher).load();
}

}  // namespace spillway
