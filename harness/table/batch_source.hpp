#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <spillway/core/support/state_archive.hpp>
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

  Step prepare;  // beside any other step, and in any order
  Step take;     // in order and one at a time, though from any thread
};

// A table in any format. No result may depend on where its batches end.
class BatchSource {
 public:
  virtual ~BatchSource() = default;

  [[nodiscard]] virtual const TableSchema& schema() const = 0;
  // Null at the end. A live source gives an empty batch if no row came in time. The caller may keep a batch.
  virtual std::shared_ptr<const ColumnBatch> next(Deadline deadline) = 0;
  // A function to call in place of next(), which may have other threads parse the batches to come. The
  // caller's thread does the rest, so that its state stays in one cache. It must not outlive the source.
  using Puller = std::function<std::shared_ptr<const ColumnBatch>(Deadline)>;
  virtual Puller read_ahead() {
    return [this](Deadline deadline) { return next(deadline); };
  }
  // Gives the consumer all the other batches.
  virtual void drain(const BatchConsumer& consumer) {
    while (const std::shared_ptr<const ColumnBatch> batch = next(kNoDeadline)) {
      consumer.prepare(*batch, 0);
      consumer.take(*batch, 0);
    }
  }
  // Saves where the last batch ended. Loading comes before any is read, and goes on from there; it is false
  // if what lies before has changed. Only a source that was opened to keep its position has one.
  virtual bool serialize_position(StateArchive& /*archive*/) { return false; }

  // What was passed over, converted or assumed so far.
  [[nodiscard]] virtual std::vector<std::string> notes() const = 0;
  // Writes in this table's own form, and numbers as in that column of the request.
  [[nodiscard]] virtual std::unique_ptr<BatchSink> make_sink(
      Output& output, std::optional<std::size_t> numbers_like) const = 0;
};

}  // namespace spillway
