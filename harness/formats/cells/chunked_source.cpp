#include <algorithm>
#include <atomic>
#include <exception>

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <spillway/harness/formats/cells/chunked_source.hpp>
#include <spillway/harness/support/machine.hpp>

namespace spillway {
namespace {

constexpr std::size_t kChunksPerThread = 4;

}  // namespace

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

std::size_t ChunkedSource::chunks_at_once() const {
  constexpr std::size_t kMaxThreads = BatchConsumer::kSlots / kChunksPerThread;
  const std::size_t threads = std::min(kMaxThreads, usable_threads());
  return is_live_ || threads == 1 ? 0 : kChunksPerThread * threads;
}

class ChunkedSource::ChunksAhead {
 public:
  ChunksAhead(ChunkedSource& source, std::size_t chunks) : source_(source), slots_(chunks) {}
  ChunksAhead(const ChunksAhead&) = delete;
  ChunksAhead& operator=(const ChunksAhead&) = delete;
  ~ChunksAhead() {
    for (Slot& slot : slots_) slot.parsing.wait();
  }

  std::shared_ptr<const ColumnBatch> next() {
    while (has_more_ && begun_ - taken_ < slots_.size()) has_more_ = begin(slots_[begun_ % slots_.size()]);
    if (taken_ == begun_) {
      if (error_) std::rethrow_exception(error_);
      source_.check_end();
      return nullptr;
    }
    Slot& slot = slots_[taken_++ % slots_.size()];
    slot.parsing.wait();
    if (slot.error) std::rethrow_exception(slot.error);
    source_.finish(*slot.chunk);
    return slot.chunk->batch;
  }

 private:
  struct Slot {
    std::unique_ptr<Chunk> chunk;
    std::exception_ptr error;
    tbb::task_group parsing;
  };

  bool begin(Slot& slot) {
    if (!source_.try_to_read(slot.chunk, error_)) return false;
    slot.parsing.run([this, &slot] {
      try {
        source_.parse(*slot.chunk);
      } catch (...) {
        slot.error = std::current_exception();
      }
    });
    ++begun_;
    return true;
  }

  ChunkedSource& source_;
  std::vector<Slot> slots_;
  std::exception_ptr error_;  // raised after the rows before it
  std::size_t begun_ = 0;
  std::size_t taken_ = 0;
  bool has_more_ = true;
};

BatchSource::Puller ChunkedSource::read_ahead() {
  // One thread takes them all, so more would only cost memory.
  const std::size_t chunks = std::min<std::size_t>(chunks_at_once(), 3);
  if (chunks == 0) return BatchSource::read_ahead();
  return
      [ahead = std::make_shared<ChunksAhead>(*this, chunks)](Deadline /*deadline*/) { return ahead->next(); };
}

bool ChunkedSource::try_to_read(std::unique_ptr<Chunk>& slot, std::exception_ptr& error) {
  try {
    return read(fresh(slot), kNoDeadline);
  } catch (...) {
    error = std::current_exception();
    return false;
  }
}

void ChunkedSource::drain(const BatchConsumer& consumer) {
  const std::size_t chunks = chunks_at_once();
  if (chunks == 0) return BatchSource::drain(consumer);
  struct Slot {
    std::unique_ptr<Chunk> chunk;
    std::atomic<bool> is_taken = false;
  };
  std::vector<Slot> slots(chunks);
  const auto index_of = [&](const Slot* slot) { return static_cast<std::size_t>(slot - slots.data()); };
  std::exception_ptr error;  // raised after the rows before it
  const auto first = [&](tbb::flow_control& control) -> Slot* {
    std::size_t at =
        kChunksPerThread * static_cast<std::size_t>(tbb::this_task_arena::current_thread_index());
    while (slots[at % slots.size()].is_taken.exchange(true)) ++at;
    Slot& slot = slots[at % slots.size()];
    if (try_to_read(slot.chunk, error)) return &slot;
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
