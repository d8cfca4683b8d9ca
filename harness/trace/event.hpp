#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/table/column_batch.hpp>
#include <spillway/harness/trace/key_table.hpp>
#include <spillway/harness/trace/roles.hpp>

namespace spillway {

// What became of the rows that were read.
struct InputCounts {
  std::uint64_t events = 0;
  std::uint64_t empty_key = 0;
  std::uint64_t empty_time = 0;
  std::uint64_t late = 0;
  std::uint64_t other_side = 0;
  std::uint64_t filtered = 0;
  std::uint64_t bad = 0;
  std::uint64_t leaping = 0;  // set aside for a wrong clock

  std::uint64_t moved = 0;         // events that came after a later one, and were sorted
  std::uint64_t peak_waiting = 0;  // the most that --lateness held back at once
};

// A row of a batch, with what every consumer needs of it. Its other roles are read by their slots.
struct RowEvent {
  const ColumnBatch* batch = nullptr;
  std::uint32_t row = 0;
  std::uint32_t stream = 0;
  Decimal stamp{};  // as in the file
  Time time = 0;    // on the trace's axis
  HashedText key{};
  bool lacks_key = false;  // then it only moves the clock
  std::uint32_t source = 0;
  std::size_t waiting_bytes = 0;  // of the rows that still waited when a live stream let it go

  [[nodiscard]] Side side() const { return static_cast<Side>(stream); }
  [[nodiscard]] std::string_view row_text() const { return batch->rows[row]; }
  [[nodiscard]] double number(RoleSlot slot, double otherwise = 1) const {
    return slot ? batch->columns[*slot].numbers[row] : otherwise;
  }
  [[nodiscard]] std::string_view text(RoleSlot slot) const {
    return slot ? batch->columns[*slot].texts[row] : "";
  }
  [[nodiscard]] HashedText hashed(RoleSlot slot) const {
    return slot ? HashedText{text(slot), hash_key(text(slot))} : HashedText{""};
  }
};

// An event that keeps its batch alive, so that it can wait.
struct HeldEvent {
  HeldEvent() = default;
  explicit HeldEvent(const RowEvent& from) : event(from), batch(from.batch->shared_from_this()) {}

  RowEvent event;
  std::shared_ptr<const ColumnBatch> batch;
};

}  // namespace spillway
