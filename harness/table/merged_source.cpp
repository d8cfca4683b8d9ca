#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/merged_source.hpp>
#include <spillway/harness/table/table_reader.hpp>

namespace spillway {
namespace {

class MergedSource final : public BatchSource {
 public:
  MergedSource(std::string name, std::size_t parts, OpenPart open, std::optional<std::size_t> time,
               ClockCheck check)
      : name_(std::move(name)),
        open_(std::move(open)),
        time_(time),
        check_(std::move(check)),
        cursors_(parts) {
    std::vector<std::string> units;
    for (std::size_t part = 0; part < parts; ++part) {
      std::unique_ptr<BatchSource> source = open_(part);
      require_same_units(units, source->schema());
      std::shared_ptr<const ColumnBatch> batch;
      while ((batch = source->next(kNoDeadline)) && batch->size() == 0) continue;
      due_.emplace(batch ? time_of(*batch, 0) : kFirst, part);
      if (batch && has_rows_) require_same_form(model_->schema(), source->schema());
      if (!has_rows_ && (!model_ || !source->schema().columns.empty())) model_ = std::move(source);
      has_rows_ = has_rows_ || batch;
    }
    schema_ = model_->schema();
  }

  [[nodiscard]] const TableSchema& schema() const override { return schema_; }
  [[nodiscard]] std::vector<std::string> notes() const override { return {notes_.begin(), notes_.end()}; }
  [[nodiscard]] std::unique_ptr<BatchSink> make_sink(Output& output,
                                                     std::optional<std::size_t> numbers_like) const override {
    return model_->make_sink(output, numbers_like);
  }

  std::shared_ptr<const ColumnBatch> next(Deadline /*deadline*/) override {
    while (!due_.empty()) {
      const std::size_t part = due_.extract(due_.begin()).value().second;
      Cursor& cursor = cursors_[part];
      if (!cursor.source) cursor = {open_(part), check_};
      if (cursor.batches.empty()) read_on(cursor);
      if (!cursor.batches.empty()) return take_due_rows(part);
      for (const std::string& note : cursor.source->notes()) notes_.insert(note);
      cursor = {};
    }
    schema_.name = name_;
    return nullptr;
  }

 private:
  static constexpr Int128 kFirst = Int128{INT64_MIN} * kBillion;

  struct Cursor {
    std::unique_ptr<BatchSource> source;
    ClockCheck check;
    std::vector<std::shared_ptr<const ColumnBatch>> batches{};  // more than one only for the check
    std::size_t row = 0;                                        // of the first
    std::uint64_t rows_before = 0;
    std::set<std::uint64_t> wrong{};
  };

  void read_on(Cursor& cursor) const {
    for (bool needs_more = true; needs_more;) {
      const std::shared_ptr<const ColumnBatch> batch = cursor.source->next(kNoDeadline);
      if (batch) cursor.batches.push_back(batch);
      needs_more = batch && time_ && cursor.check &&
                   cursor.check(cursor.source->schema(), batch->columns[*time_], cursor.wrong);
    }
  }

  [[nodiscard]] Int128 time_of(const ColumnBatch& batch, std::size_t row) const {
    return time_ ? batch.columns[*time_].time(row).in_billionths() : 0;
  }

  // A part whose batch is used up stays first, until its next batch tells its time.
  std::shared_ptr<const ColumnBatch> take_due_rows(std::size_t part) {
    Cursor& cursor = cursors_[part];
    const std::shared_ptr<const ColumnBatch> batch = cursor.batches.front();
    std::size_t& row = cursor.row;
    const auto due_time = [&] {
      return cursor.wrong.contains(cursor.rows_before + row) ? kFirst : time_of(*batch, row);
    };
    const std::size_t first = row;
    while (row < batch->size() && (due_.empty() || std::pair(due_time(), part) < *due_.begin())) ++row;
    if (slice_.use_count() != 1) slice_ = std::make_shared<ColumnBatch>();
    copy_rows(*batch, first, row, *slice_);
    due_.emplace(row < batch->size() ? due_time() : kFirst, part);
    if (row == batch->size()) {
      cursor.rows_before += std::exchange(row, 0);
      cursor.wrong.erase(cursor.wrong.begin(), cursor.wrong.lower_bound(cursor.rows_before));
      cursor.batches.erase(cursor.batches.begin());
    }
    schema_.name = cursor.source->schema().name;
    return slice_;
  }

  std::string name_;
  OpenPart open_;
  std::optional<std::size_t> time_;
  ClockCheck check_;
  std::vector<Cursor> cursors_;
  std::set<std::pair<Int128, std::size_t>> due_;  // each part's next time
  std::unique_ptr<BatchSource> model_;            // the first part with rows
  bool has_rows_ = false;
  TableSchema schema_;
  std::shared_ptr<ColumnBatch> slice_;
  std::set<std::string> notes_;
};

}  // namespace

void require_same_form(const TableSchema& first, const TableSchema& other) {
  const auto form = [](const TableSchema& table) {
    return std::tie(table.columns, table.format.name, table.format.delimiter, table.time_is_calendar);
  };
  // Each object of JSON names its own fields.
  const bool are_json = first.format.name == "jsonl" && other.format.name == "jsonl" &&
                        first.time_is_calendar == other.time_is_calendar && first.has_time == other.has_time;
  if (form(first) != form(other) && !are_json)
    refuse(
        "{} and {} differ in their columns, format or kind of time, so their rows cannot be written as one "
        "table; export them alike",
        first.name, other.name);
}

std::unique_ptr<BatchSource> merge_by_time(std::string name, std::size_t parts, OpenPart open,
                                           std::optional<std::size_t> time, ClockCheck check) {
  return std::make_unique<MergedSource>(std::move(name), parts, std::move(open), time, std::move(check));
}

}  // namespace spillway
