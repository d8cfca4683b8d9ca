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

// Each batch on its way has a slot below kSlots, by which the consumer can keep what it has prepared.
struct BatchConsumer {
  static constexpr std::size_t kSlots = 32;
  using Step = std::function<void(const ColumnBatch&, std::size_t slot)>;

  Step prepare;           // beside any other step, and in any order
  Step take;              // in order and one at a time, though from any thread
  bool is_heavy = false;  // `take` does most of the work, on much state, which is best left in one cache
};

// A table in any format. No result may depend on where its batches end.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  [[nodiscard]] virtual const TableSchema& schema() const = 0;
  // Null at the end. A live source gives an empty batch if no row came in time. The caller may keep a batch.
  virtual std::shared_ptr<const ColumnBatch> next(Deadline deadline) = 0;
  // Gives the consumer all the other batches.
  virtual void drain(const BatchConsumer& consumer) {
    while (const std::shared_ptr<const ColumnBatch> batch = next(kNoDeadline)) {
      consumer.prepare(*batch, 0);
      consumer.take(*batch, 0);
    }
  }
  // What was passed over, converted or assumed so far.
  [[nodiscard]] virtual std::vector<std::string> notes() const = 0;
  // Writes in this table's own form, and numbers as in that column of the request.
  [[nodiscard]] virtual std::unique_ptr<BatchSink> make_sink(
      Output& output, std::optional<std::size_t> numbers_like) const = 0;
};

}  // namespace spillway
