#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include <spillway/core/reorderer.hpp>
#include <spillway/harness/live/input/axis_keeper.hpp>
#include <spillway/harness/live/input/clock_check.hpp>
#include <spillway/harness/live/input/input_merger.hpp>
#include <spillway/harness/live/input/opening_input.hpp>
#include <spillway/harness/live/input/silence_watch.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/trace/event_decoder.hpp>
#include <spillway/harness/trace/waiting_bytes.hpp>

namespace spillway {

// Files, folders or pipes as one stream of events in time order. Each is put in order by itself, and is read
// only when the others wait for it, so a fast one is held back.
class OrderedInputs : public EventConsumer {
 public:
  struct Plan {
    // Once every input's columns are known. An idle input may put that off until after the first events.
    std::function<void(std::span<const BatchSource* const>)> on_open;
    AxisKeeper::MakeOperator make_operator;
    // What it writes of one input's rows is true only given the others'. So it waits for all to open, idle or
    // not, and a stream that is cut short ends where its slowest input does.
    bool needs_every_input = false;
    // Also now and then while a pipe is silent. The state may then be saved.
    std::function<void()> between_batches;
  };

  // `rejects` may be null.
  OrderedInputs(TraceSpec spec, const LiveSpec& live, Plan plan, Output* rejects, Context& context);

  // Gives an operator every event and finishes it: also on bad input, before that is thrown, and when
  // cancelled.
  void feed();

  // The parts of that, for a caller that can go on later. The first is false if it was cancelled.
  bool read();
  void finish(bool is_whole, bool ends_at_slowest);
  void advise_on_lateness();

  // Has the operator write all that it has decided.
  void pause() { keeper_.pause(); }
  [[nodiscard]] bool has_pipe() const { return has_pipe_; }
  // It rises whenever anything was read.
  [[nodiscard]] std::uint64_t pulls() const { return pulls_; }

  // Not before each file has a position, nor once that is past a bad row which ends the run.
  [[nodiscard]] bool can_be_saved() const;
  // With the operator, which must be paused. Of a run that `has_ended`, only the positions are kept. Loading
  // throws UserError if an input is not as it was.
  void serialize(StateArchive& archive, bool has_ended);

  // "read 10 rows (1 late)"
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] Metrics measure() const;

  // For the decoder.
  void begin_run(const FileClock& clock);
  bool take(const RowEvent& event);

 private:
  struct Input {
    Input(const TraceSpec& spec, std::size_t source, const TableRequest& request, const LiveSpec& live,
          Context& context)
        : index(source),
          name(source_name(spec.sources[source].path)),
          opening(spec.sources[source].path, spec.read, request, clock_check_of(spec), context),
          silence(name, live.idle, context) {}

    // No row of its own will be before this.
    [[nodiscard]] Int128 reached() const {
      return leaps_to ? *leaps_to - order.lateness() : order.watermark();
    }

    std::size_t index;
    std::string name;
    OpeningInput opening;
    SilenceWatch silence;
    std::string form;  // what its held rows rest on, once it has opened
    Reorderer<WaitingEvents::Id> order;
    Int128 latest = Int128{kEarliest} * kBillion;  // in billionths of its own numbers
    WaitingBytes waiting_bytes;
    std::size_t waited_bytes = 0;  // when the last of its events to be taken was let go
    bool has_begun = false;
    bool has_ended = false;
    // A pipe has ended, but a later run may go on with it. So what waits is let go only when another input
    // needs that.
    bool is_closed = false;
    std::optional<Int128> leaps_to;  // then, once only the rows behind a jump wait
    bool was_passed = false;         // the others have gone on without it
  };

  struct LastMerged {
    Time time = kEarliest;
    std::size_t source = 0;
  };

  // Reading, in ordered_inputs.cpp.
  void read_all();
  [[nodiscard]] bool is_wanted(const Input& input) const;
  Input* awaited();
  bool pull(Input& input, Deadline deadline);
  void open(Input& input, TableReader reader);
  void endure_silence(Input& input);
  void go_on_without(Input& input);
  void let_go_of(Input& closed);
  void wait(Input& input, const RowEvent& event);
  void release(Input& input, WaitingEvents::Id id);
  void merge(bool is_flushed = false);
  void follow_axis();
  void flush(Input& input);
  void catch_up_with(Input& broken);
  [[nodiscard]] std::size_t bytes_while_waiting(const RowEvent& event) const;

  // Saving, in saved_inputs.cpp.
  std::optional<TableReader> serialize_position(Input& input, StateArchive& archive, bool has_ended);
  void require_form(Input& input, const TableSchema& schema) const;

  TraceSpec spec_;
  const LiveSpec& live_;
  Plan plan_;
  Context& context_;
  std::deque<Input> inputs_;  // before the decoder, which has their readers
  EventDecoder decoder_;
  AxisKeeper keeper_;
  WaitingEvents waiting_;
  InputMerger merger_;
  RoleSlot size_ = spec_.sources.front().roles.size_slot();
  bool is_merged_ = spec_.sources.size() > 1;
  bool has_pipe_ = false;
  Input* current_ = nullptr;
  std::uint64_t pulls_ = 0;
  bool merges_whole_ = decoder_.axis().is_whole;
  LastMerged last_merged_;
  std::size_t waited_bytes_ = 0;
  Int128 most_behind_ = 0;  // in billionths of its input's numbers
  std::size_t most_behind_in_ = 0;
};

}  // namespace spillway
