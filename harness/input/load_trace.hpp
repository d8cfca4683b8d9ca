#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/input/record_reader.hpp>
#include <spillway/harness/input/trace.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

struct TraceColumns {
  Wanted time{{"time"}, "--time"};
  Wanted key{{"key"}, "--key"};
  std::vector<Wanted> numbers{};  // weights, which become Trace::numbers
};

// Not a braced default of TraceSpec::side, which GCC 12 destroys twice if a later initialiser throws.
inline Wanted usual_side_column() { return {{"side"}, "--side, or give two files"}; }

struct TraceSpec {
  std::vector<std::string> operands{};  // left and right, or one that has a side column
  PerSide<TraceColumns> columns{};      // one operand uses the left's
  Wanted side = usual_side_column();
  std::vector<std::string> sides{};  // the side column's two values, or none for the usual ones
  bool by_rows = false;              // an event's time is its position in its own stream
  Duration window{};  // any of the interval's bounds that is not zero: its unit decides the axis
  std::optional<std::int64_t> time_unit{};
  std::optional<Duration> lateness{};
  KeySample sample{};
  ReadOptions read{};
};

// Sees each file and block on its way into a trace, with the number of its operand.
struct TraceWatcher {
  std::function<void(std::size_t, const RecordReader&)> opened{};
  std::function<void(std::size_t, const RecordReader&, const RecordBlock&)> read{};
};

// Throws UserError for bad input, and says on the console whatever was skipped, sorted or assumed.
Trace load_trace(const TraceSpec& spec, Console& console, const TraceWatcher& watcher = {});

}  // namespace spillway
