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

  AxisKeeper(const TraceSpec& spec, EventDecoder& decoder, MakeOperator make)
      : decoder_(decoder), make_(std::move(make)), units_(spec.sources.size(), 1) {}

  // The nanoseconds in one of a source's numbers.
  void set_unit(std::size_t source, std::int64_t unit) { units_[source] = unit; }
  // With a source's first event. The operator is made once the last source has begun, or else by start().
  void begin(const RowEvent& first, bool is_last_source);
  void start();
  // For the event at which the decoder left them.
  void leave_whole_numbers(const RowEvent& event);

  void take(const RowEvent& event) {
    if (has_history_) remember(event);
    operator_->take(event);
  }
  void pause();
  void finish(bool is_whole);
  void measure(Metrics& metrics) const;
  void serialize(StateArchive& archive);

  // Nothing that still waits is to be taken.
  void fail() { has_failed_ = true; }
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
  [[nodiscard]] double in_seconds(Int128 billionths, std::size_t source) const {
    return static_cast<double>(billionths) / kBillion * static_cast<double>(units_[source]) / kBillion;
  }

 private:
  void make_operator();
  void remember(const RowEvent& event);

  EventDecoder& decoder_;
  MakeOperator make_;
  std::vector<std::int64_t> units_;
  std::unique_ptr<LiveOperator> operator_;
  TimeAxis axis_;  // the operator's
  bool has_failed_ = false;
  bool has_history_ = false;  // it has every event so far, and they may be needed
  std::string history_;       // packed
  std::size_t history_row_bytes_ = 0;
};

}  // namespace spillway
