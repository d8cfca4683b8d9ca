#pragma once

#include <cstdint>
#include <functional>

#include <spillway/core/join/join_event.hpp>
#include <spillway/harness/push/pushed_keys.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// The room of a batch up to this size serves the next.
inline constexpr std::size_t kMaxKeptRows = std::size_t{1} << 18U;

// Some events of a join in time order, with the row that each came from.
struct JoinBatch {
  GrowingArray<JoinEvent> events;
  GrowingArray<std::int64_t> rows;
  GrowingArray<Attributes> attributes;  // none unless tuples carry any

  void clear();
  // Reads the specification's tables, whose rows are numbered from `first_rows`, and gives their axis. `poll`
  // is called now and then.
  TimeAxis read(const TraceSpec& spec, PerSide<std::int64_t> first_rows, PushedKeys& keys, Context& context,
                const std::function<void()>& poll);
};

}  // namespace spillway
