#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// One that `skip-bad` would pass over.
struct BadRow : UserError {
  using UserError::UserError;
};

// Pulls a source's batches, and answers for its bad rows: it refuses the first, or counts them all.
class TableReader {
 public:
  TableReader(std::unique_ptr<BatchSource> source, bool skips_bad, Context& context)
      : source_(std::move(source)), skips_bad_(skips_bad), context_(context) {}

  [[nodiscard]] const BatchSource& source() const { return *source_; }
  [[nodiscard]] const TableSchema& schema() const { return source_->schema(); }

  // As BatchSource::next. A batch's faults are raised by the next call, so that its good rows can be used
  // first. At the end it notes whatever was skipped or assumed.
  std::shared_ptr<const ColumnBatch> next(Deadline deadline = kNoDeadline);

  // Lets next() use other threads too.
  void read_ahead() { ahead_ = source_->read_ahead(); }

  // The same for all the other batches, which lets the source use every thread.
  void drain(const BatchConsumer& consumer);

  // For a row that the consumer finds bad.
  void reject(const RowFault& fault);

  // It has met a bad row that it may not skip.
  [[nodiscard]] bool has_failed() const { return first_bad_ && !skips_bad_; }

  // Throws for that row now, or if the run is cancelled.
  void check() const;

  // As BatchSource's.
  bool serialize_position(StateArchive& archive);

 private:
  void count_bad(const RowFault& fault);
  void note_all();

  std::unique_ptr<BatchSource> source_;
  BatchSource::Puller ahead_;
  bool skips_bad_;
  Context& context_;
  std::uint64_t bad_ = 0;
  std::optional<RowFault> first_bad_;
  std::string first_bad_file_;
};

// "line 5, column 'time': why"
std::string format_fault(const TableSchema& schema, const RowFault& fault);

// Throws UserError if a column has another unit than in an earlier table. `known` gathers those.
void require_same_units(std::vector<std::string>& known, const TableSchema& schema);

}  // namespace spillway
