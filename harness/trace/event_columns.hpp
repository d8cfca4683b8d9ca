#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/harness/trace/event.hpp>
#include <spillway/harness/trace/file_clock.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {

// What decoding depends on, as it was after some batch.
struct DecodingPlan {
  const Roles& roles;
  std::uint32_t stream;
  SideNames sides;
  FileClock clock;
  bool is_whole;
};

// A whole batch as events, which any thread can make ahead of the batches before it.
struct EventColumns {
  // False if a row is bad or would change the plan. Then each row needs a look by itself.
  bool decode(const ColumnBatch& from, const DecodingPlan& plan);

  const ColumnBatch* batch = nullptr;
  std::vector<std::uint32_t> rows;  // by event
  std::vector<TraceEvent> events;   // whose keys the consumer numbers
  std::vector<std::uint32_t> keys;  // for the consumer
  bool has_all_keys = false;
  InputCounts counts;  // of this batch alone
  std::optional<Decimal> first_time;
  Decimal latest_time;
};

}  // namespace spillway
