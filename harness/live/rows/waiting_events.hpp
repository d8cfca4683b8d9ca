#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <spillway/harness/live/rows/text_pool.hpp>
#include <spillway/harness/trace/packed_event.hpp>

namespace spillway {

// Events that may wait for long. Each takes little more than its row, and keeps no batch alive.
class WaitingEvents {
 public:
  enum class Id : std::uint32_t {};

  [[gnu::noinline]] Id put(const RowEvent& event) {
    if (free_.empty()) free_.push_back(numbers_++);
    const std::uint32_t number = free_.back();
    free_.pop_back();
    scratch_.clear();
    pack_event(event, scratch_);
    texts_.put(number, scratch_);
    return Id{number};
  }

  // Both give an event that lasts until the next is asked for.
  [[gnu::noinline]] RowEvent peek(Id id) {
    std::string_view bytes = texts_.get(static_cast<std::uint32_t>(id), scratch_);
    return unpack_event(bytes, batch_);
  }

  RowEvent take(Id id) {
    const RowEvent event = peek(id);
    texts_.erase(free_.emplace_back(static_cast<std::uint32_t>(id)));
    return event;
  }

  void serialize(StateArchive& archive) { archive(texts_, free_, numbers_); }

 private:
  TextPool texts_;
  std::vector<std::uint32_t> free_;
  std::uint32_t numbers_ = 0;
  std::string scratch_;
  ColumnBatch batch_;
};

}  // namespace spillway
