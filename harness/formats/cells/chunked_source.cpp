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

void ChunkedSource::drain(const BatchConsumer& consumer) {
  constexpr std::size_t kMaxThreads = BatchConsumer::kSlots / kChunksPerThread;
  const std::size_t threads = std::min(kMaxThreads, usable_threads());
  if (is_live_ || threads == 1) return BatchSource::drain(consumer);
  const std::size_t chunks = kChunksPerThread * threads;
  consumer.is_heavy ? drain_on_this_thread(consumer, chunks) : drain_on_any_thread(consumer, chunks);
  check_end();
}

void ChunkedSource::parse_for(const BatchConsumer& consumer, Chunk& chunk, std::size_t slot) const {
  parse(chunk);
  consumer.prepare(*chunk.batch, slot);
}

void ChunkedSource::hand_over(const BatchConsumer& consumer, Chunk& chunk, std::size_t slot) {
  if (finish(chunk)) consumer.prepare(*chunk.batch, slot);
  consumer.take(*chunk.batch, slot);
}

void ChunkedSource::drain_on_this_thread(const BatchConsumer& consumer, std::size_t chunks) {
  struct Slot {
    std::unique_ptr<Chunk> chunk;
    tbb::task_group parsing;
  };
  std::vector<Slot> slots(chunks);
  std::exception_ptr error;  // raised after the rows before it
  std::size_t begun = 0;
  const auto begin_next = [&] {
    const std::size_t at = begun % chunks;
    if (!try_to_read(slots[at].chunk, error)) return false;
    slots[at].parsing.run([&, at] { parse_for(consumer, *slots[at].chunk, at); });
    ++begun;
    return true;
  };
  bool has_more = true;
  for (std::size_t taken = 0;; ++taken) {
    while (has_more && begun - taken < chunks) has_more = begin_next();
    if (taken == begun) break;
    slots[taken % chunks].parsing.wait();
    hand_over(consumer, *slots[taken % chunks].chunk, taken % chunks);
  }
  if (error) std::rethrow_exception(error);
}

bool ChunkedSource::try_to_read(std::unique_ptr<Chunk>& slot, std::exception_ptr& error) {
  try {
    return read(fresh(slot), kNoDeadline);
  } catch (...) {
    error = std::current_exception();
    return false;
  }
}

void ChunkedSource::drain_on_any_thread(const BatchConsumer& consumer, std::size_t chunks) {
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
    parse_for(consumer, *slot->chunk, index_of(slot));
    return slot;
  };
  const auto last = [&](Slot* slot) {
    hand_over(consumer, *slot->chunk, index_of(slot));
    slot->is_taken = false;
  };
  tbb::parallel_pipeline(slots.size(),
                         tbb::make_filter<void, Slot*>(tbb::filter_mode::serial_in_order, first) &
                             tbb::make_filter<Slot*, Slot*>(tbb::filter_mode::parallel, middle) &
                             tbb::make_filter<Slot*, void>(tbb::filter_mode::serial_in_order, last));
  if (error) std::rethrow_exception(error);
}

}  // namespace spillway
