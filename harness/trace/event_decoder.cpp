#include <spillway/harness/support/error.hpp>
#include <spillway/harness/trace/event_decoder.hpp>
#include <spillway/harness/trace/packed_event.hpp>

namespace spillway {

EventDecoder::EventDecoder(const TraceSpec& spec, Context& context, RowText row_text, bool wants_profiles,
                           Output* live_rejects)
    : spec_(spec),
      context_(context),
      rejected_(spec, live_rejects, context),
      files_(spec.sources.size()),
      loaded_times_(spec.sources.size()),
      side_names_(spec.sides),
      axis_{.is_whole = spec.may_stay_whole()},
      rows_(std::max(spec.sources.size() + 1, spec.streams)),
      filter_was_used_(spec.read.where.size()) {
  if (row_text == RowText::None && rejected_.keeps_rows()) row_text = RowText::AsWritten;
  for (const SourceSpec& source : spec.sources)
    requests_.push_back({source.roles.columns,
                         source.roles.slot(role::kRowLength) ? RowText::Padded : row_text, wants_profiles});
}

const TableReader& EventDecoder::open(std::size_t source, const InputFile& file) {
  if (file_ != nullptr) files_[std::exchange(file_, nullptr)->index].reset();
  plan_.reset();
  adopt(source, open_table(file, spec_.read, requests_[source], context_));
  return file_->reader;
}

void EventDecoder::adopt(std::size_t source, TableReader reader) {
  files_[source] =
      std::make_unique<OpenFile>(OpenFile{std::move(loaded_times_[source]), spec_.sources[source],
                                          static_cast<std::uint32_t>(source), std::move(reader)});
  file_ = files_[source].get();
  for (std::size_t slot = 0; slot < requests_[source].columns.size(); ++slot) {
    if (requests_[source].columns[slot].type == ColumnType::Number) file_->numbers.push_back(slot);
  }
  const TableSchema& schema = file_->reader.schema();
  require_same_units(value_units_, schema);
  require_same_whole_names(requests_[source], schema);
  for (std::size_t at = 0; at < schema.applies.size(); ++at) {
    if (schema.applies[at]) filter_was_used_[at] = true;
    if (schema.applies[at] || schema.columns.empty()) continue;
    other_columns_.insert(schema.columns.begin(), schema.columns.end());
    context_.note(message("{} has no column {}, so `where` {} does not apply to it", schema.name,
                          in_quotes(spec_.read.where[at].column), in_quotes(spec_.read.where[at].text)));
  }
}

[[gnu::cold]] void EventDecoder::serialize(StateArchive& archive) {
  std::vector<std::pair<std::int64_t, std::string>> units(units_.begin(), units_.end());
  archive(rejected_, side_names_, axis_, counts_, rows_, units, value_units_, timed_file_, untimed_file_);
  units_.insert(units.begin(), units.end());
  for (std::size_t source = 0; source < files_.size(); ++source) {
    auto& [clock, guard] = files_[source] ? static_cast<FileTimes&>(*files_[source]) : loaded_times_[source];
    if (archive.number(clock ? 1 : 0) == 1 && !clock)
      clock = std::make_unique<FileClock>(false, std::nullopt, 0);
    if (archive.number(guard ? 1 : 0) == 1 && !guard)
      guard = std::make_unique<JumpGuard<HeldEvent>>(std::nullopt, 0, 0);
    if (clock) archive(*clock);
    if (guard) archive(*guard);
  }
}

[[gnu::cold]] void EventDecoder::require_same_whole_names(const TableRequest& request,
                                                          const TableSchema& schema) {
  if (schema.columns.empty()) return;
  if (first_header_.empty()) first_header_ = schema.columns;
  for (const ColumnRequest& column : request.columns) {
    const auto is_whole = [&](const std::string& name) { return same_name(name, column.selector.whole); };
    if (column.selector.whole.empty() ||
        std::ranges::any_of(first_header_, is_whole) == std::ranges::any_of(schema.columns, is_whole))
      continue;
    refuse("{}: {} is one column in one file and several in another; give the files the same columns",
           schema.name, in_quotes(column.selector.whole));
  }
}

void EventDecoder::require_filters_used() const {
  for (std::size_t at = 0; at < filter_was_used_.size(); ++at) {
    const Filter& filter = spec_.read.where[at];
    if (filter_was_used_[at]) continue;
    refuse("`where` {}: no file has a column {}; {}", in_quotes(filter.text), in_quotes(filter.column),
           suggest(filter.column, std::vector(other_columns_.begin(), other_columns_.end()), "columns"));
  }
}

std::shared_ptr<const DecodingPlan> EventDecoder::current_plan() {
  const std::scoped_lock lock(plan_mutex_);
  return plan_;
}

void EventDecoder::update_plan() {
  if (spec_.by_rows) return;
  const std::scoped_lock lock(plan_mutex_);
  plan_ = std::make_shared<DecodingPlan>(
      DecodingPlan{file_->source.roles, file_->source.stream, side_names_, *file_->clock, axis_.is_whole});
}

bool EventDecoder::accepts(const Prepared& ahead) {
  const EventColumns& columns = ahead.columns;
  if (!ahead.plan || ahead.plan->is_whole != axis_.is_whole) return false;
  if (columns.first_time &&
      !file_->clock->advance_over(*columns.first_time, columns.latest_time, columns.counts.moved))
    return false;
  counts_.events += columns.counts.events;
  counts_.empty_key += columns.counts.empty_key;
  counts_.other_side += columns.counts.other_side;
  counts_.moved += columns.counts.moved;
  return true;
}

bool EventDecoder::start_clock(const ColumnBatch& batch) {
  const TableSchema& schema = file_->reader.schema();
  const RoleSlot time = spec_.by_rows ? std::nullopt : file_->time;
  // Rows with no time would all be sorted to time 0, among the others.
  if (time) (schema.has_time ? timed_file_ : untimed_file_) = schema.name;
  if (!timed_file_.empty() && !untimed_file_.empty()) {
    refuse(
        "{} has no column {}, though {} has, so their rows cannot be put in order; give the files the same "
        "columns",
        untimed_file_, in_quotes(file_->source.roles.selector(role::kTime).columns.front()), timed_file_);
  }
  if (time && schema.format.has_durations && spec_.time_unit.value_or(kBillion) != kBillion)
    refuse("{}: its times are durations, which have their own unit; leave out `time-unit`", schema.name);
  const bool is_calendar = time && schema.time_is_calendar;
  file_->clock = std::make_unique<FileClock>(is_calendar, spec_.time_unit,
                                             time ? batch.columns[*time].whole.front() : 0);
  if (is_calendar && spec_.follows) file_->clock->advance({*spec_.follows});
  if (!is_calendar) units_.emplace(file_->clock->unit(), source_name(file_->source.path));
  const bool leaves_whole = is_calendar && std::exchange(axis_.is_whole, false);
  axis_.is_calendar = axis_.is_calendar || is_calendar;
  settle_axis();
  // A window that cannot suit these times should fail now, not after a long read.
  static_cast<void>(axis_.ticks(spec_.window));
  if (spec_.jump.is_checked && (spec_.is_live || spec_.lateness)) {
    const FileClock& clock = *file_->clock;
    file_->guard = std::make_unique<JumpGuard<HeldEvent>>(
        clock.jump_guard<HeldEvent>(spec_.jump, clock.length_of(spec_.lateness.value_or(Duration{}))));
  }
  return leaves_whole;
}

void EventDecoder::leave_whole_numbers() {
  axis_.is_whole = false;
  settle_axis();
}

// A loaded clock may be given another pipe.
void EventDecoder::require_same_kind_of_time() const {
  const TableSchema& schema = file_->reader.schema();
  if (!file_->clock || !file_->time || spec_.by_rows ||
      file_->clock->is_calendar() == schema.time_is_calendar)
    return;
  refuse(
      "{} had {} as times at the checkpoint, and has not now; send rows like those, or give another `state` "
      "folder",
      schema.name, file_->clock->is_calendar() ? "dates" : "numbers");
}

void EventDecoder::settle_axis() {
  if (axis_.is_whole) return;
  const bool agree = !axis_.is_calendar && units_.begin()->first == units_.rbegin()->first;
  axis_.unit = spec_.time_unit.value_or(agree ? units_.begin()->first : 0);
  if (spec_.time_unit) return;
  for (const auto& [unit, source] : units_)
    context_.note(
        message("{}: by their size, times are Unix {}; `time-unit` says otherwise", source, unit_name(unit)));
}

void EventDecoder::reject_number(const RowEvent& event, std::size_t slot) {
  const auto& [name, type, rule] = *file_->source.roles.roles[slot];
  const std::string advice = rule.may_be_missing ? message("; mark it with `missing`")
                                                 : message("; leave such rows out with `where`");
  const double number = event.number(slot);
  reject(event, slot,
         fmt::format("the {} must be a number from {:g} to {:g}, and this one is {}{}", name, rule.least,
                     rule.most, std::isnan(number) ? "missing" : fmt::format("{}", number), advice));
}

void EventDecoder::reject(const RowEvent& event, RoleSlot slot, const std::string& why) {
  const std::string column = slot ? file_->source.roles.columns[*slot].selector.columns.front() : "";
  const RowFault fault{event.batch->line(event.row), column, why};
  file_->reader.reject(fault);
  turn_away(Rejection::Bad, event, fault);
}

void EventDecoder::turn_away(Rejection kind, const RowEvent& event, RowFault fault) {
  ++(kind == Rejection::Bad ? counts_.bad : kind == Rejection::Late ? counts_.late : counts_.leaping);
  if (!rejected_.is_wanted()) return;
  fault.line = event.batch->line(event.row);
  if (rejected_.keeps_rows()) fault.text = event.row_text();
  reject_faults_before(fault.line);
  rejected_.add(kind, file_->reader.schema(), fault);
}

void EventDecoder::reject_faults_before(std::uint64_t line) {
  for (; !faults_.empty() && faults_.front().line < line; faults_ = faults_.subspan(1))
    rejected_.add(Rejection::Bad, file_->reader.schema(), faults_.front());
}

void EventDecoder::require_events(const InputCounts& before) const {
  if (counts_.events > before.events) return;
  std::vector<std::string> reasons;
  for (const auto& [rows, fate] : {std::pair{counts_.filtered - before.filtered, message("failed `where`")},
                                   {counts_.other_side - before.other_side,
                                    message("matched {} of `sides`", spec_.streams > 2 ? "none" : "neither")},
                                   {counts_.empty_key - before.empty_key, message("had an empty `key`")},
                                   {counts_.empty_time - before.empty_time, message("had an empty `time`")},
                                   {counts_.bad - before.bad, "could not be read"}}) {
    if (rows > 0) reasons.push_back(count_of(rows, "row") + " " + fate);
  }
  refuse("{} has no events: {}", source_name(file_->source.path),
         reasons.empty() ? "there are no rows of data; check that it is the right file"
                         : joined(reasons, ", and "));
}

void EventDecoder::note_repeated_times() const {
  if (!file_->clock || file_->clock->repeated_times() == 0) return;
  context_.note(
      fmt::format("{}: {} in an hour that the clocks repeated; the first is assumed, unless the rows' order "
                  "shows the second",
                  file_->reader.schema().name, count_of(file_->clock->repeated_times(), "time")));
}

void EventDecoder::note_skipped() const {
  if (counts_.leaping > 0) {
    context_.warn(
        message("set aside {} whose time leapt more than `max-jump` ahead, after which the old clock "
                "returned; `rejects` keeps such rows",
                count_of(counts_.leaping, "row")));
  }
  if (counts_.empty_key > 0)
    context_.note("skipped " + count_of(counts_.empty_key, "row") + " with an empty key");
  if (counts_.empty_time > 0)
    context_.note("skipped " + count_of(counts_.empty_time, "row") + " with an empty time");
  if (counts_.other_side > 0)
    context_.note("skipped " + count_of(counts_.other_side, "row") +
                  (spec_.streams > 2 ? " of no stream that was named" : " of neither side"));
  if (counts_.filtered > 0) context_.note(message("`where` left out {}", count_of(counts_.filtered, "row")));
}

}  // namespace spillway
