#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/input/record_reader.hpp>
#include <spillway/harness/input/trace.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

// The values that a column of numbers may hold. The limits keep every sum and square finite.
struct NumberRule {
  double least = -1e100;
  double most = 1e100;
  bool may_be_missing = false;
  const char* broken = "";         // what to say of any other value
  bool lapses_with_first = false;  // it does not apply to a row whose first number is missing

  [[nodiscard]] bool allows(double value) const {
    return (value >= least && value <= most) || (may_be_missing && std::isnan(value));
  }
};

inline constexpr NumberRule kWeightRule{
    0, 1e100, false,
    "a weight must be a number from 0 to 1e100, and not missing; leave such rows out with --where"};

struct NumberColumn {
  Wanted wanted;
  NumberRule rule = kWeightRule;
};

struct TraceColumns {
  Wanted time{{"time"}, "--time"};
  Wanted key{{"key"}, "--key"};         // with no columns, all rows have one key
  std::vector<NumberColumn> numbers{};  // which become Trace::numbers
  std::vector<Wanted> labels{};         // which become Trace::labels
  std::vector<Filter> conditions{};     // which follow the numbers there, as 1 or 0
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
  bool has_sides = true;  // without them, any number of operands make one stream of left events
};

// Sees each file and block on its way into a trace, with the number of its operand.
struct TraceWatcher {
  std::function<void(std::size_t, const RecordReader&)> opened{};
  std::function<void(std::size_t, const RecordReader&, const RecordBlock&)> read{};
};

// Throws UserError for bad input, and says on the console whatever was skipped, sorted or assumed.
Trace load_trace(const TraceSpec& spec, Console& console, const TraceWatcher& watcher = {});

}  // namespace spillway
