#include <algorithm>

#include <spillway/harness/live/input/axis_keeper.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/trace/packed_event.hpp>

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
    operator_ = make_(decoder_.axis());
  } catch (const NeedsFractions&) {
    // A length such as 0.5 suits no whole times, and later ones need not be whole.
    decoder_.leave_whole_numbers();
    operator_ = make_(decoder_.axis());
  }
  axis_ = decoder_.axis();
  has_history_ = axis_.is_whole;
}

[[gnu::noinline]] void AxisKeeper::leave_whole_numbers(const RowEvent& event) {
  if (!operator_ || !axis_.is_whole) return;
  // Not a bad row, which skip-bad would pass over.
  const auto refuse_fraction = [&](std::string_view before) {
    refuse("{}: line {}: this time {}, but {} whole numbers; add `time-unit` s, or whichever unit they have",
           decoder_.table(event.source).schema().name, event.batch->line(event.row),
           decoder_.axis().is_calendar ? "is a date" : "has a fraction", before);
  };
  // What still waits would be given to it in nanoseconds.
  has_failed_ = true;
  if (!has_history_) refuse_fraction("over 1 MiB of rows before it were counted in");
  const std::string history = std::exchange(history_, {});
  operator_->pause();
  const std::uint64_t written = operator_->digest + operator_->answer_digest;
  make_operator();
  operator_->is_catching_up = true;
  ColumnBatch row;
  for (std::string_view rest = history; !rest.empty();) {
    RowEvent earlier = unpack_event(rest, row);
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

void AxisKeeper::measure(Metrics& metrics) const {
  if (operator_) operator_->measure(metrics);
}

[[gnu::cold]] void AxisKeeper::serialize(StateArchive& archive) {
  archive(units_, axis_, has_history_, history_, history_row_bytes_);
  if (archive.number(operator_ ? 1 : 0) == 0) return;
  if (!operator_) operator_ = make_(axis_);
  archive(operator_->digest, operator_->answer_digest, *operator_);
}

Time AxisKeeper::in_ticks(Int128 billionths, std::size_t source) const {
  constexpr Int128 kFar = Int128{kLatest} * kBillion;
  const Int128 ticks =
      divide(std::clamp(billionths, -kFar, kFar) * ticks_in_one(source), kBillion, TimeAxis::Round::Down);
  return static_cast<Time>(std::clamp<Int128>(ticks, kEarliest, kLatest));
}

[[gnu::noinline]] void AxisKeeper::remember(const RowEvent& event) {
  has_history_ = history_row_bytes_ <= kMaxHistoryBytes;
  history_row_bytes_ += event.row_text().size() + 1;
  has_history_ ? pack_event(event, history_) : std::string().swap(history_);
}

}  // namespace spillway
