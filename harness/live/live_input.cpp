#include <algorithm>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/live/live_input.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

constexpr std::size_t kMaxHistoryBytes = std::size_t{1} << 20U;

TraceSpec as_live(TraceSpec spec) {
  spec.read.chunking.is_live = may_pause(spec.sources.at(0).path);
  return spec;
}

}  // namespace

LiveInput::LiveInput(TraceSpec spec, Context& context)
    : spec_(as_live(std::move(spec))),
      context_(context),
      decoder_(spec_, context, RowText::Padded),
      reader_(decoder_.open(spec_.sources.front())) {
  if (!reader_.schema().columns.empty()) decoder_.require_filters_used();
}

void LiveInput::feed(MakeOperator make) {
  make_ = std::move(make);
  bool is_whole = false;
  try {
    is_whole = context_.run_until_cancelled([&] { decoder_.read(*this); });
  } catch (const UserError&) {
    finish(false);
    throw;
  }
  finish(is_whole);
  if (decoder_.counts().late == 0) return;
  const Int128 ticks = is_whole_ ? most_behind_ / kBillion : (most_behind_ * unit_ + kBillion - 1) / kBillion;
  context_.warn(message("dropped {}; `lateness` {} would have put them all in order",
                        count_of(decoder_.counts().late, "late row"),
                        decoder_.axis().format_duration(ticks)));
}

void LiveInput::finish(bool is_whole) {
  if (!operator_) return;
  static_cast<void>(context_.run_until_cancelled([&] {
    order_.flush([this](const HeldEvent& held) { release(held.event); });
    operator_->finish(is_whole);
  }));
}

void LiveInput::begin_run(const FileClock& clock) {
  unit_ = clock.unit();
  if (spec_.lateness) order_ = Reorderer<HeldEvent>(clock.length_of(*spec_.lateness));
}

[[gnu::noinline]] void LiveInput::start() {
  try {
    operator_ = make_(decoder_.axis());
  } catch (const NeedsFractions&) {
    // A length such as 0.5 suits no whole times, and later ones need not be whole.
    decoder_.leave_whole_numbers();
    operator_ = make_(decoder_.axis());
  }
  is_whole_ = decoder_.axis().is_whole;
  history_rows_ = is_whole_ ? std::make_shared<ColumnBatch>() : nullptr;
}

[[gnu::noinline]] void LiveInput::restart(const RowEvent& first_fraction) {
  // Not a bad row, which skip-bad would pass over.
  const auto refuse_fraction = [&](std::string_view before) {
    refuse(
        "{}: line {}: this time has a fraction, but {} whole numbers; add `time-unit` s, or whichever unit "
        "they have",
        reader_.schema().name, first_fraction.batch->line(first_fraction.row), before);
  };
  if (!history_rows_) refuse_fraction("over 1 MiB of rows before it were counted in");
  const std::shared_ptr<ColumnBatch> rows = history_rows_;
  operator_->pause();
  const std::uint64_t written = operator_->digest + operator_->answer_digest;
  start();
  operator_->is_catching_up = true;
  const RoleSlot key = spec_.sources.front().roles.slot(role::kKey);
  for (RowEvent& event : std::exchange(history_, {})) {
    event.key.text = event.text(key);
    pass_on_held(event);
  }
  operator_->pause();
  if (operator_->digest + operator_->answer_digest != written) {
    operator_.reset();
    refuse_fraction("what was written so far holds only for");
  }
  operator_->is_catching_up = false;
}

bool LiveInput::take(const RowEvent& event) {
  const Int128 now = event.stamp.in_billionths();
  const bool is_first = !operator_;
  if (is_first) {
    for (const Column& column : event.batch->columns) {
      if (decoder_.axis().is_whole && std::ranges::any_of(column.billionths, std::identity()))
        decoder_.leave_whole_numbers();
    }
    start();
  }
  if (is_whole_ && !decoder_.axis().is_whole) restart(event);
  const auto let_go = [this](const HeldEvent& held) { release(held.event); };
  // The first event's time may be of the axis that start() left.
  const bool waits = (order_.lateness() > 0 || is_first) && !event.lacks_key;
  if (waits && now >= order_.watermark()) waiting_bytes_ += bytes_while_waiting(event);
  if (!(waits ? order_.push(now, HeldEvent(event), let_go) : order_.advance(now, let_go))) {
    most_behind_ = std::max(most_behind_, order_.watermark() + order_.lateness() - now);
    return false;
  }
  if (!waits && !event.lacks_key) pass_on(event);
  return true;
}

void LiveInput::end_batch(const ColumnBatch& /*batch*/) {
  if (operator_ && spec_.read.chunking.is_live) operator_->pause();
}

std::size_t LiveInput::bytes_while_waiting(const RowEvent& event) const {
  return spec_.bytes_per_waiting_row == 0 ? 0
                                          : spec_.bytes_per_waiting_row + whole_bytes(event.number(size_, 0));
}

void LiveInput::release(RowEvent event) {
  event.waiting_bytes = waiting_bytes_ -= bytes_while_waiting(event);
  pass_on_held(event);
}

// It may have been decoded while times were whole.
void LiveInput::pass_on_held(RowEvent event) {
  if (!is_whole_ && event.stamp.billionths == 0) event.time = whole_in_nanoseconds(event.stamp.whole, unit_);
  pass_on(event);
}

void LiveInput::pass_on(const RowEvent& event) {
  if (history_rows_) remember(event);
  operator_->take(event);
}

// As a copy, since a slow pipe has a batch for each row.
[[gnu::noinline]] void LiveInput::remember(const RowEvent& event) {
  ColumnBatch& rows = *history_rows_;
  if (rows.rows.bytes() + history_.size() > kMaxHistoryBytes) {
    history_ = std::vector<RowEvent>();
    return history_rows_.reset();
  }
  rows.columns.resize(event.batch->columns.size());
  for (std::size_t slot = 0; slot < rows.columns.size(); ++slot) {
    const Column& from = event.batch->columns[slot];
    if (from.texts.size() > 0) rows.columns[slot].texts.push_back(event.text(slot));
    if (!from.numbers.empty()) rows.columns[slot].numbers.push_back(event.number(slot));
  }
  rows.rows.push_back(event.row_text());
  RowEvent& copy = history_.emplace_back(event);
  copy.batch = &rows;
  copy.row = static_cast<std::uint32_t>(history_.size() - 1);
}

std::string LiveInput::summary() const {
  const InputCounts& counts = decoder_.counts();
  std::uint64_t read = counts.events + counts.late;
  std::string skipped = with_commas(counts.late) + " late";
  for (const auto& [rows, fate] :
       {std::pair<std::uint64_t, std::string>{counts.empty_key, "with an empty key"},
        {counts.empty_time, "with an empty time"},
        {counts.other_side, "of neither side"},
        {counts.filtered, message("left out by `where`")},
        {counts.bad, "bad"}}) {
    read += rows;
    if (rows > 0) skipped += fmt::format(", {} {}", with_commas(rows), fate);
  }
  return fmt::format("read {} ({})", count_of(read, "row"), skipped);
}

}  // namespace spillway
