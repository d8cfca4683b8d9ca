#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <vector>

#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// A table that is read in chunks, one after another, which any threads can then parse.
class ChunkedSource : public BatchSource {
 public:
  std::shared_ptr<const ColumnBatch> next(Deadline deadline) final;
  Puller read_ahead() final;
  // A thread takes a chunk from the file to the consumer where it can, so that it stays in one cache.
  void drain(const BatchConsumer& consumer) final;

 protected:
  struct Chunk {
    virtual ~Chunk() = default;

    std::shared_ptr<ColumnBatch> batch;
  };

  // Waiting for more input must never hold up a live row that has come, so that is read by one thread.
  explicit ChunkedSource(bool is_live) : is_live_(is_live) {}

  [[nodiscard]] virtual std::unique_ptr<Chunk> make_chunk() const = 0;
  // False at the end.
  virtual bool read(Chunk& chunk, Deadline deadline) = 0;
  virtual void parse(Chunk& chunk) const = 0;
  // These are in the table's order again, but may run beside read() and parse().
  virtual bool finish(Chunk& chunk) = 0;  // true if it has changed the rows
  virtual void check_end() const {}

 private:
  class ChunksAhead;

  Chunk& fresh(std::unique_ptr<Chunk>& slot) const;
  // 0 where other threads cannot help.
  [[nodiscard]] std::size_t chunks_at_once() const;
  bool try_to_read(std::unique_ptr<Chunk>& slot, std::exception_ptr& error);

  bool is_live_;
  std::unique_ptr<Chunk> current_;
};

}  // namespace spillway
