#include <algorithm>

#include <spillway/core/reorderer.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/trace/event_decoder.hpp>
#include <spillway/harness/trace/load_trace.hpp>
#include <spillway/harness/trace/trace_builder.hpp>
#include <spillway/harness/trace/waiting_bytes.hpp>

namespace spillway {
namespace {

std::vector<std::string> header_names(const ColumnSelector& selector, std::span<const std::string> header) {
  std::vector<std::string> names = selector.columns;
  for (std::string& name : names) {
    if (std::ranges::find(header, name) != header.end()) continue;
    const auto alike =
        std::ranges::find_if(header, [&](const std::string& own) { return same_name(own, name); });
    const std::uint64_t number = parse_count(name).value_or(0);
    if (alike != header.end()) {
      name = *alike;
    } else if (number >= 1 && number <= header.size()) {
      name = header[number - 1];
    }
  }
  return names;
}

class Loader : public EventConsumer {
 public:
  Loader(const TraceSpec& spec, Context& context, const TableWatcher& watcher)
      : spec_(spec),
        context_(context),
        watcher_(watcher),
        decoder_(spec, context, RowText::None, static_cast<bool>(watcher.see)),
        builder_(spec.sources.at(0).roles, spec.sample) {}

  Trace load() {
    decoder_.read_all(*this);
    Trace trace = builder_.finish(decoder_.axis(), decoder_.counts());
    trace.counts.peak_waiting = peak_waiting_;
    trace.names = std::move(names_);
    if (order_) {
      const Int128 ticks = order_->lateness() * (trace.axis.is_whole ? 1 : unit_) / kBillion;
      trace.lateness = static_cast<Age>(std::min<Int128>(ticks, kLatest));
    }
    if (spec_.lateness) {
      context_.note(fmt::format("{} dropped {}; at the peak, {} waited to be put in order",
                                spec_.lateness->origin, count_of(trace.counts.late, "late row"),
                                count_of(peak_waiting_, "row")));
    }
    for (const char* marker : {"NA", "NaN", "null", "NULL", "N/A", "\\N"}) {
      if (trace.keys.contains(marker))
        context_.note(message("{0} is a key like any other, and matches itself; `missing` {0} makes it empty",
                              shell_word(marker)));
    }
    return trace;
  }

  void open(std::size_t source, const TableSchema& schema) {
    name_ = schema.name;
    moved_before_ = decoder_.counts().moved;
    if (source == names_.size()) {
      const Roles& roles = spec_.sources[source].roles;
      names_.push_back({header_names(roles.selector(role::kTime), schema.columns),
                        header_names(roles.selector(role::kKey), schema.columns)});
      events_left_ = spec_.most_events;
    }
    if (watcher_.open) watcher_.open(source, schema);
  }

  void begin_run(const FileClock& clock) {
    builder_.begin_run(unit_ = clock.unit());
    if (spec_.lateness) order_.emplace(clock.length_of(*spec_.lateness));
    waiting_bytes_ = {};
  }

  void leave_whole_numbers() { builder_.leave_whole_numbers(); }
  [[nodiscard]] bool takes_columns() const {
    return !order_ && !spec_.sample.is_partial() && spec_.most_events == UINT64_MAX;
  }
  void prepare_columns(EventColumns& events) const { builder_.find_keys(events); }
  void take_columns(EventColumns& events) { builder_.add(events); }

  bool take(const RowEvent& event) {
    if (!event.lacks_key && events_left_-- == 0) throw ReadEnough{};
    // The trace is sorted in the end, so only the places in the queue are needed.
    if (order_) {
      const Int128 time = event.stamp.in_billionths();
      const bool is_late = time < order_->watermark();
      if (spec_.keeps_arrivals)
        builder_.add_arrival(event, event.lacks_key ? 0 : whole_bytes(event.number(size_, 0)), is_late);
      if (is_late) return false;
      Waiting row;
      if (spec_.bytes_per_waiting_row > 0 && !event.lacks_key && !spec_.sample.is_partial()) {
        row = {builder_.waiting_bytes().size(),
               spec_.bytes_per_waiting_row + whole_bytes(event.number(size_, 0))};
        builder_.waiting_bytes().push_back(0);
        waiting_bytes_.add(row.bytes);
      }
      order_->push(time, row, [this](Waiting first) { release(first); });
      peak_waiting_ = std::max(peak_waiting_, order_->size());
    }
    if (!event.lacks_key) builder_.add(event);
    return true;
  }

  void end_batch(const ColumnBatch& batch) {
    builder_.end_batch(name_);
    if (watcher_.see) watcher_.see(batch);
  }

  void close(const TableSchema& schema) {
    if (order_) order_->flush([this](Waiting first) { release(first); });
    if (const std::uint64_t moved = decoder_.counts().moved - moved_before_; moved > 0)
      context_.note(fmt::format("{}: not in time order, so it was sorted; {} moved", schema.name,
                                count_of(moved, "row")));
  }

 private:
  struct Waiting {
    std::size_t event = 0;
    std::size_t bytes = 0;
  };

  void release(Waiting row) {
    if (row.bytes > 0) builder_.waiting_bytes()[row.event] = waiting_bytes_.remove(row.bytes);
  }

  const TraceSpec& spec_;
  Context& context_;
  const TableWatcher& watcher_;
  EventDecoder decoder_;
  TraceBuilder builder_;
  std::optional<Reorderer<Waiting>> order_;
  RoleSlot size_ = spec_.sources.at(0).roles.size_slot();
  WaitingBytes waiting_bytes_;
  std::size_t peak_waiting_ = 0;
  std::vector<JoinColumns> names_;
  std::uint64_t events_left_ = 0;
  std::int64_t unit_ = 1;
  std::string name_;
  std::uint64_t moved_before_ = 0;
};

}  // namespace

Trace load_trace(const TraceSpec& spec, Context& context, const TableWatcher& watcher) {
  return Loader(spec, context, watcher).load();
}

}  // namespace spillway
