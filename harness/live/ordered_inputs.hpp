#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include <spillway/core/reorderer.hpp>
#include <spillway/harness/live/axis_keeper.hpp>
#include <spillway/harness/live/input_merger.hpp>
#include <spillway/harness/live/opening_input.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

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
  };

  OrderedInputs(TraceSpec spec, const LiveSpec& live, Context& context);

  // Gives an operator every event and finishes it: also on bad input, before that is thrown, and when
  // cancelled.
  void feed(const Plan& plan);
  // "read 10 rows (1 late)"
  [[nodiscard]] std::string summary() const;

  // For the decoder.
  void begin_run(const FileClock& clock);
  bool take(const RowEvent& event);

 private:
  using Clock = std::chrono::steady_clock;

  struct Input {
    Input(const TraceSpec& spec, std::size_t source, const TableRequest& request, Context& context)
        : index(source), opening(spec.sources[source].path, spec.read, request, context) {}

    // In billionths of its own numbers.
    [[nodiscard]] Int128 latest() const { return order.watermark() + order.lateness(); }

    std::size_t index;
    OpeningInput opening;
    Reorderer<HeldEvent> order;
    std::size_t waiting_bytes = 0;
    std::size_t waited_bytes = 0;  // when the last of its events to be taken was let go
    bool has_begun = false;
    bool has_ended = false;
    bool is_idle = false;
    bool was_idle = false;  // so that the others may have overtaken it
    Clock::time_point heard = Clock::now();
    std::optional<Clock::time_point> blocking_since;
    RateLimit silences;
    RateLimit idlings;
    RateLimit returns;
  };

  void read_all(const Plan& plan);
  Input* awaited();
  bool pull(Input& input, Deadline deadline, const Plan& plan);
  void open(Input& input, TableReader reader, const Plan& plan);
  void endure_silence(Input& input, const Plan& plan);
  void flush(Input& input);
  void release(Input& input, RowEvent event);
  void hand_on(const RowEvent& event);
  void merge(bool is_flushed = false);
  void follow_axis();
  void cut_short(Input& input);
  void catch_up_with(Input& broken, const Plan& plan);
  void finish(bool is_whole, bool ends_at_slowest);
  [[nodiscard]] std::size_t bytes_while_waiting(const RowEvent& event) const;
  [[nodiscard]] std::string name_of(const Input& input) const {
    return source_name(spec_.sources[input.index].path);
  }

  TraceSpec spec_;
  std::optional<Duration> idle_;
  Context& context_;
  std::deque<Input> inputs_;  // before the decoder, which has their readers
  EventDecoder decoder_;
  AxisKeeper keeper_;
  InputMerger merger_;
  RoleSlot size_ = spec_.sources.front().roles.size_slot();
  bool is_merged_ = spec_.sources.size() > 1;
  bool has_pipe_ = false;
  Input* current_ = nullptr;
  bool merges_whole_ = decoder_.axis().is_whole;
  std::optional<RowEvent> last_merged_;  // only its times are used
  std::size_t waited_bytes_ = 0;
  Int128 most_behind_ = 0;  // in billionths of its input's numbers
  std::size_t most_behind_in_ = 0;
};

}  // namespace spillway
