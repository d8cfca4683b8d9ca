#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <spillway/core/reorderer.hpp>
#include <spillway/harness/live/live_operator.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

namespace spillway {

// One file, folder or pipe as events in time order, holding no more of it than its lateness asks.
//
// Whole times are counted as they are, as in a stored trace, and a fraction ends that. A stored trace is then
// rescaled. Here a new operator is given the events again, so the first of them are kept for a while,
// and it must decide as the old one did.
class LiveInput : public EventConsumer {
 public:
  using MakeOperator = std::function<std::unique_ptr<LiveOperator>(const TimeAxis&)>;

  // Reads the specification's one source. Waits for the first row.
  LiveInput(TraceSpec spec, Context& context);

  [[nodiscard]] const BatchSource& source() const { return reader_.source(); }

  // Gives an operator every event and finishes it: also on bad input, before that is thrown, and when
  // cancelled.
  void feed(MakeOperator make);
  // "read 10 rows (1 late)"
  [[nodiscard]] std::string summary() const;

  // For the decoder.
  static constexpr bool kIsHeavy = true;
  void begin_run(const FileClock& clock);
  bool take(const RowEvent& event);
  void end_batch(const ColumnBatch& batch);

 private:
  void start();
  void restart(const RowEvent& first_fraction);
  void remember(const RowEvent& event);
  void pass_on(const RowEvent& event);
  void pass_on_held(RowEvent event);
  void release(RowEvent event);
  [[nodiscard]] std::size_t bytes_while_waiting(const RowEvent& event) const;
  void finish(bool is_whole);

  TraceSpec spec_;
  Context& context_;
  EventDecoder decoder_;
  TableReader& reader_;
  MakeOperator make_;
  std::unique_ptr<LiveOperator> operator_;
  bool is_whole_ = false;  // the operator's axis
  std::int64_t unit_ = 1;
  Reorderer<HeldEvent> order_;
  RoleSlot size_ = spec_.sources.front().roles.size_slot();
  std::size_t waiting_bytes_ = 0;
  Int128 most_behind_ = 0;
  std::vector<RowEvent> history_;
  std::shared_ptr<ColumnBatch> history_rows_;  // null unless it has every event so far, and may be needed
};

}  // namespace spillway
