#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <spillway/harness/live/live_operator.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

namespace spillway {

// Keeps a live operator on the decoder's time axis.
//
// Whole times are counted as they are, as in a stored trace, and a fraction ends that. A stored trace is then
// rescaled. Here a new operator is given the events again, so the first of them are kept for a while,
// and it must decide as the old one did.
class AxisKeeper {
 public:
  using MakeOperator = std::function<std::unique_ptr<LiveOperator>(const TimeAxis&)>;

  AxisKeeper(const TraceSpec& spec, EventDecoder& decoder)
      : decoder_(decoder),
        key_(spec.sources.front().roles.slot(role::kKey)),
        units_(spec.sources.size(), 1) {}

  MakeOperator make;

  // The nanoseconds in one of a source's numbers.
  void set_unit(std::size_t source, std::int64_t unit) { units_[source] = unit; }
  // With a source's first event. The operator is made once the last source has begun, or else by start().
  void begin(const RowEvent& first, bool is_last_source);
  void start();
  // For the event at which the decoder left them.
  void leave_whole_numbers(const RowEvent& event);

  void take(const RowEvent& event) {
    if (history_rows_) remember(event);
    operator_->take(event);
  }
  void pause();
  void finish(bool is_whole);
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  // On the decoder's present axis.
  [[nodiscard]] std::int64_t ticks_in_one(std::size_t source) const {
    return decoder_.axis().is_whole ? 1 : units_[source];
  }
  // Of an event that may have been decoded while times were whole.
  [[nodiscard]] Time time_of(const RowEvent& event) const {
    return event.stamp.billionths != 0 ? event.time
                                       : whole_in_nanoseconds(event.stamp.whole, ticks_in_one(event.source));
  }
  // Rounded down, from billionths of a source's numbers.
  [[nodiscard]] Time in_ticks(Int128 billionths, std::size_t source) const;

 private:
  void make_operator();
  void remember(const RowEvent& event);

  EventDecoder& decoder_;
  RoleSlot key_;
  std::vector<std::int64_t> units_;
  std::unique_ptr<LiveOperator> operator_;
  bool is_whole_ = false;  // the operator's axis
  bool has_failed_ = false;
  std::vector<RowEvent> history_;
  std::shared_ptr<ColumnBatch> history_rows_;  // null unless it has every event so far, and may be needed
};

}  // namespace spillway
