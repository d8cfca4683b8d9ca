#include <algorithm>
#include <atomic>
#include <exception>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <spillway/harness/formats/cells/chunked_source.hpp>

namespace spillway {

ChunkedSource::Chunk& ChunkedSource::fresh(std::unique_ptr<Chunk>& slot) const {
  if (!slot) slot = make_chunk();
  // A batch that the consumer has kept is its own.
  if (slot->batch.use_count() != 1) slot->batch = std::make_shared<ColumnBatch>();

  slot->batch->faults.clear();
  return *slot;
}

std::shared_ptr<const ColumnBatch> ChunkedSource::next(Deadline deadline) {
  Chunk& chunk = fresh(current_);
  if (!read(chunk, deadline)) {
    check_end();
    return nullptr;
  }
  parse(chunk);
  finish(chunk);
  return chunk.batch;
}

void ChunkedSource::drain(const BatchConsumer& consumer) {
  constexpr std::size_t kChunksPerThread = 4;
  constexpr std::size_t kMaxThreads = BatchConsumer::kSlots / kChunksPerThread;
  const std::size_t threads =
      std::min({kMaxThreads, static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)});
  if (is_live_ || threads == 1) return BatchSource::drain(consumer);

  struct Slot {
    std::unique_ptr<Chunk> chunk;
    std::atomic<bool> is_taken = false;
  };
  std::vector<Slot> slots(kChunksPerThread * threads);
  const auto index_of = [&](const Slot* slot) { return static_cast<std::size_t>(slot - slots.data()); };
  std::exception_ptr error;  // raised after the rows before it
  const auto first = [&](tbb::flow_control& control) -> Slot* {
    std::size_t at =
        kChunksPerThread * static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
    while (slots[at % slots.size()].is_taken.exchange(true)) ++at;
    Slot& slot = slots[at % slots.size()];
    try {
      if (read(fresh(slot.chunk), kNoDeadline)) return &slot;
    } catch (...) {
      error = std::current_exception();
    }
    control.stop();
    return nullptr;
  };
  const auto middle = [&](Slot* slot) {
    parse(*slot->chunk);
    consumer.prepare(*slot->chunk->batch, index_of(slot));
    return slot;
  };
  const auto last = [&](Slot* slot) {
    if (finish(*slot->chunk)) consumer.prepare(*slot->chunk->batch, index_of(slot));
    consumer.take(*slot->chunk->batch, index_of(slot));
    slot->is_taken = false;
  };
  tbb::parallel_pipeline(slots.size(),
                         tbb::make_filter<void, Slot*>(tbb::filter_mode::serial_in_order, first) &
                             tbb::make_filter<Slot*, Slot*>(tbb::filter_mode::parallel, middle) &
                             tbb::make_filter<Slot*, void>(tbb::filter_mode::serial_in_order, last));
  if (error) std::rethrow_exception(error);
  check_end();
}

}  // namespace spillway
