#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/harness/trace/event_columns.hpp>
#include <spillway/harness/trace/page_preparer.hpp>
#include <spillway/harness/trace/trace.hpp>

namespace spillway {

// Collects events run by run, a run being one file, and puts them in time order.
class TraceBuilder {
 public:
  TraceBuilder(const Roles& roles, const KeySample& sample);

  // `unit` is the nanoseconds in one of the run's own numbers.
  void begin_run(std::int64_t unit) { runs_.push_back({trace_.events.size(), trace_.arrivals.size(), unit}); }
  // Turns the times so far into nanoseconds.
  void leave_whole_numbers();

  void add(const RowEvent& event) {
    if (trace_.sample.is_partial()) {
      ++events_by_hash_[event.key.hash % events_by_hash_.size()];
      if (!trace_.sample.any_keeps(event.key.hash)) return;
    }
    trace_.events.push_back({event.time, number_of(event.key.text), event.side()});
    for (const std::size_t slot : number_slots_) trace_.columns[slot].numbers.push_back(event.number(slot));
    for (const std::size_t slot : text_slots_)
      trace_.columns[slot].ids.push_back(trace_.columns[slot].names.intern(event.text(slot)));
  }

  // Notes a row's place in the order of arrival. One without a key only moves the clock.
  void add_arrival(const RowEvent& event, std::size_t size, bool is_late);

  // Numbers the keys that are known already. Any thread may call it, beside the other calls.
  void find_keys(EventColumns& columns) const;
  // After that, and not for a sample of the keys.
  void add(EventColumns& columns);
  // Events with nothing but these keys, likewise not for a sample. No other thread may be at work.
  void add(std::span<const TraceEvent> events, const TextColumn& texts);

  GrowingArray<std::size_t>& waiting_bytes() { return trace_.waiting_bytes; }
  // Throws UserError once the trace has outgrown the memory that was free at the start.
  void end_batch(std::string_view name);

  // Among equal times, earlier runs and rows come first.
  Trace finish(const TimeAxis& axis, const InputCounts& counts);

 private:
  struct Run {
    std::size_t first_event;
    std::size_t first_arrival;
    std::int64_t unit;
    std::optional<Time> latest{};
  };

  std::uint32_t number_of(std::string_view key) {
    const std::uint32_t known = trace_.keys.find(key);
    if (known != KeyTable::kAbsent) return known;
    if (!writing_keys_) writing_keys_.lock();
    return trace_.keys.intern(key);
  }

  void check_order();
  void measure_disorder();
  void sort_events();
  void sort_events_and_columns();

  Trace trace_;
  std::vector<std::size_t> number_slots_;
  std::vector<std::size_t> text_slots_;
  std::vector<Run> runs_;
  mutable PagePreparer pages_;
  mutable std::shared_mutex keys_mutex_;
  std::unique_lock<std::shared_mutex> writing_keys_{keys_mutex_, std::defer_lock};  // until the batch ends
  std::size_t sorted_ = 0;  // the first events, that are known to be in order
  std::vector<std::uint64_t> events_by_hash_;
  std::size_t most_bytes_;
};

}  // namespace spillway
