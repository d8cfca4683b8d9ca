#pragma once

#include <chrono>
#include <future>
#include <optional>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/open_table.hpp>

namespace spillway {

// Opens a table, which takes its first rows. A pipe's may be long in coming, so it is opened on another
// thread.
class OpeningInput {
 public:
  // The context must outlive it, and it must outlive its reader.
  OpeningInput(const std::string& path, ReadOptions options, TableRequest request, const ClockCheck& check,
               Context& context)
      : options_(std::move(options)), request_(std::move(request)), context_(&context) {
    options_.chunking.is_live = may_pause(path);
    reader_ = std::async(is_pipe() ? std::launch::async : std::launch::deferred, [this, path, check] {
      return open_stream(path, options_, request_, context_, check);
    });
  }
  OpeningInput(const OpeningInput&) = delete;
  OpeningInput& operator=(const OpeningInput&) = delete;
  ~OpeningInput() { context_.cancel(); }

  [[nodiscard]] bool is_pipe() const { return options_.chunking.is_live; }
  [[nodiscard]] bool is_done() const { return !reader_.valid(); }

  // Nothing if it is not open by then. Throws what opening it threw.
  std::optional<TableReader> take(Deadline deadline) {
    if (reader_.wait_until(deadline) == std::future_status::timeout) return std::nullopt;
    return reader_.get();
  }

 private:
  ReadOptions options_;
  TableRequest request_;
  Context context_;  // which ends the thread's wait, if nobody wants the table any more
  std::future<TableReader> reader_;
};

}  // namespace spillway
