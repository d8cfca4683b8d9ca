#include <algorithm>

#include <spillway/harness/live/axis_keeper.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

constexpr std::size_t kMaxHistoryBytes = std::size_t{1} << 20U;

}  // namespace

[[gnu::noinline]] void AxisKeeper::begin(const RowEvent& first, bool is_last_source) {
  for (const Column& column : first.batch->columns) {
    if (!operator_ && decoder_.axis().is_whole && std::ranges::any_of(column.billionths, std::identity()))
      decoder_.leave_whole_numbers();
  }
  if (is_last_source) start();
}

void AxisKeeper::start() {
  if (operator_) return;
  has_failed_ = true;
  make_operator();
  has_failed_ = false;
}

void AxisKeeper::make_operator() {
  try {
    operator_ = make(decoder_.axis());
  } catch (const NeedsFractions&) {
    // A length such as 0.5 suits no whole times, and later ones need not be whole.
    decoder_.leave_whole_numbers();
    operator_ = make(decoder_.axis());
  }
  is_whole_ = decoder_.axis().is_whole;
  history_rows_ = is_whole_ ? std::make_shared<ColumnBatch>() : nullptr;
}

[[gnu::noinline]] void AxisKeeper::leave_whole_numbers(const RowEvent& event) {
  if (!operator_ || !is_whole_) return;
  // Not a bad row, which skip-bad would pass over.
  const auto refuse_fraction = [&](std::string_view before) {
    refuse("{}: line {}: this time {}, but {} whole numbers; add `time-unit` s, or whichever unit they have",
           decoder_.table(event.source).schema().name, event.batch->line(event.row),
           decoder_.axis().is_calendar ? "is a date" : "has a fraction", before);
  };
  // What still waits would be given to it in nanoseconds.
  has_failed_ = true;
  if (!history_rows_) refuse_fraction("over 1 MiB of rows before it were counted in");
  const std::shared_ptr<ColumnBatch> rows = history_rows_;
  operator_->pause();
  const std::uint64_t written = operator_->digest + operator_->answer_digest;
  make_operator();
  operator_->is_catching_up = true;
  for (RowEvent& earlier : std::exchange(history_, {})) {
    earlier.key.text = earlier.text(key_);
    earlier.time = time_of(earlier);
    operator_->take(earlier);
  }
  operator_->pause();
  if (operator_->digest + operator_->answer_digest != written) {
    operator_.reset();
    refuse_fraction("what was written so far holds only for");
  }
  operator_->is_catching_up = has_failed_ = false;
}

void AxisKeeper::pause() {
  if (operator_) operator_->pause();
}

void AxisKeeper::finish(bool is_whole) {
  if (operator_) operator_->finish(is_whole);
}

Time AxisKeeper::in_ticks(Int128 billionths, std::size_t source) const {
  constexpr Int128 kFar = Int128{kLatest} * kBillion;
  const Int128 ticks =
      divide(std::clamp(billionths, -kFar, kFar) * ticks_in_one(source), kBillion, TimeAxis::Round::Down);
  return static_cast<Time>(std::clamp<Int128>(ticks, kEarliest, kLatest));
}

// As a copy, since a slow pipe has a batch for each row.
[[gnu::noinline]] void AxisKeeper::remember(const RowEvent& event) {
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

}  // namespace spillway
