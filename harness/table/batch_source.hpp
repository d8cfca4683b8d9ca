#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/support/context.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/table/batch_sink.hpp>
#include <spillway/harness/table/column_batch.hpp>
#include <spillway/harness/table/schema.hpp>

namespace spillway {

using TakeBatch = std::function<void(const ColumnBatch&)>;

// A table in any format. No result may depend on where its batches end.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  [[nodiscard]] virtual const TableSchema& schema() const = 0;
  // Null at the end. A live source gives an empty batch if no row came in time. The caller may keep a batch.
  virtual std::shared_ptr<const ColumnBatch> next(Deadline deadline) = 0;
  // Gives `take` all the other batches, in order and one at a time, though perhaps from several threads.
  virtual void drain(const TakeBatch& take) {
    while (const std::shared_ptr<const ColumnBatch> batch = next(kNoDeadline)) take(*batch);
  }
  // What was passed over, converted or assumed so far.
  [[nodiscard]] virtual std::vector<std::string> notes() const = 0;
  // Writes in this table's own form, and numbers as in that column of the request.
  [[nodiscard]] virtual std::unique_ptr<BatchSink> make_sink(
      Output& output, std::optional<std::size_t> numbers_like) const = 0;
};

}  // namespace spillway
