#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/harness/input/file_clock.hpp>
#include <spillway/harness/input/trace.hpp>

namespace spillway {

// Collects events run by run, a run being one file, and puts them on one time axis and in time order.
class TraceBuilder {
 public:
  // Times stay the whole numbers that they are for as long as `may_stay_whole` and the input allow.
  TraceBuilder(bool may_stay_whole, std::optional<std::int64_t> given_unit, const KeySample& sample,
               std::size_t number_columns, std::size_t label_columns = 0);

  // The clock must have started.
  void begin_run(const FileClock& clock);

  // The time on the trace's axis, or nothing if the clock cannot give it.
  std::optional<Time> place(const Decimal& time, const FileClock& clock) {
    if (trace_.axis.is_whole) {
      if (time.billionths == 0) return time.whole;
      leave_whole_numbers();
    }
    return clock.in_nanoseconds(time);
  }

  void add(Time time, Side side, const Label& key, std::span<const double> numbers,
           std::span<const Label> labels = {}) {
    ++trace_.counts.events;
    if (trace_.sample.is_partial()) {
      ++events_by_hash_[key.hash % events_by_hash_.size()];
      if (!trace_.sample.any_keeps(key.hash)) return;
    }
    trace_.events.push_back({time, trace_.keys.intern(key.text, key.hash), side});
    for (std::size_t column = 0; column < numbers.size(); ++column)
      trace_.numbers[column].push_back(numbers[column]);
    for (std::size_t column = 0; column < labels.size(); ++column) {
      LabelColumn& kept = trace_.labels[column];
      kept.ids.push_back(kept.names.intern(labels[column].text, labels[column].hash));
    }
  }

  void prefetch(const Label& key) const { trace_.keys.prefetch(key.hash); }
  // Throws UserError once the trace has outgrown the memory that was free at the start.
  void check_size(std::string_view name) const;

  InputCounts& counts() { return trace_.counts; }
  [[nodiscard]] const TimeAxis& axis() const { return trace_.axis; }

  // Among equal times, earlier runs and rows come first.
  Trace finish();

 private:
  struct Run {
    std::size_t first_event;
    std::int64_t unit;
  };

  void leave_whole_numbers();
  void settle_unit();
  void sort_events();
  void sort_events_and_columns();

  Trace trace_;
  std::optional<std::int64_t> given_unit_;
  std::vector<Run> runs_;
  std::vector<std::uint64_t> events_by_hash_;
  std::size_t most_bytes_;
};

}  // namespace spillway
