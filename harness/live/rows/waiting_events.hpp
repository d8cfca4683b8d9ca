#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <spillway/harness/live/rows/text_pool.hpp>
#include <spillway/harness/trace/packed_event.hpp>

namespace spillway {

// Events that wait. Most soon go again, so the newest stay as they are, and keep a few batches alive. Older
// ones are packed, and take little more than their rows.
class WaitingEvents {
 public:
  enum class Id : std::uint32_t {};

  Id put(const RowEvent& event);

  // Both give an event that lasts until the next call.
  RowEvent peek(Id id);
  RowEvent take(Id id);

  void serialize(StateArchive& archive);

 private:
  static constexpr std::uint16_t kPacked = UINT16_MAX;
  static constexpr std::uint32_t kGone = UINT32_MAX;
  static constexpr std::size_t kMaxFresh = 4096;

  struct Fresh {
    RowEvent event;
    std::uint32_t number = kGone;
  };

  struct KeptBatch {
    std::shared_ptr<const ColumnBatch> batch;
    std::uint64_t end = 0;  // of its fresh events
  };

  bool keep_batch_of(const RowEvent& event);
  void pack(std::uint32_t number, const RowEvent& event);
  void pack_fresh_before(std::uint64_t end);

  std::vector<Fresh> fresh_;  // a ring
  std::uint64_t first_fresh_ = 0;
  std::uint64_t end_fresh_ = 0;
  std::deque<KeptBatch> batches_;
  FlatArray<std::uint16_t> places_ = FlatArray<std::uint16_t>(0);  // by number: in the ring
  TextPool texts_;
  std::vector<std::uint32_t> free_;
  std::string scratch_;
  ColumnBatch unpacked_;
};

}  // namespace spillway
