#include <algorithm>

#include <spillway/harness/live/input/ordered_inputs.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

TraceSpec as_live(TraceSpec spec, const LiveSpec& live) {
  spec.is_live = true;
  spec.read.keeps_position = !live.state.empty();
  return spec;
}

}  // namespace

[[gnu::cold]] OrderedInputs::OrderedInputs(TraceSpec spec, const LiveSpec& live, Plan plan, Output* rejects,
                                           Context& context)
    : spec_(as_live(std::move(spec), live)),
      live_(live),
      plan_(std::move(plan)),
      context_(context),
      decoder_(spec_, context, RowText::Padded, /*wants_profiles=*/false, rejects),
      keeper_(spec_, decoder_, plan_.make_operator),
      merger_(spec_.sources.size(), waiting_) {
  for (std::size_t source = 0; source < spec_.sources.size(); ++source)
    has_pipe_ =
        inputs_.emplace_back(spec_, source, decoder_.request(source), live, context).opening.is_pipe() ||
        has_pipe_;
  if (live.idle && !(has_pipe_ && is_merged_))
    context.note(message("`idle` has no effect, since no input can wait for a pipe"));
}

void OrderedInputs::feed() {
  bool is_whole = false;
  try {
    is_whole = read();
  } catch (const UserError&) {
    if (current_ != nullptr) catch_up_with(*current_);
    finish(false, /*ends_at_slowest=*/true);
    throw;
  }
  finish(is_whole, plan_.needs_every_input);
  advise_on_lateness();
}

bool OrderedInputs::read() {
  return context_.run_until_cancelled([&] { read_all(); });
}

void OrderedInputs::read_all() {
  // A silent pipe is looked at this often, to warn of it and to see whether the others wait.
  constexpr std::chrono::milliseconds kPatience(50);
  merge();
  while (Input* first = awaited()) {
    context_.check();
    if (std::ranges::all_of(inputs_, [](const Input& input) { return input.has_ended || input.is_closed; }))
      return;
    if (first->is_closed) let_go_of(*first);
    const bool has_come = first->is_closed || pull(*first, std::chrono::steady_clock::now() + kPatience);
    for (Input& input : inputs_) {
      const bool is_due = !has_come || input.silence.is_idle() || !input.opening.is_done();
      if (is_due && &input != first && !input.is_closed && is_wanted(input)) pull(input, {});
    }
    merge();
    if (has_pipe_) keeper_.pause();
    plan_.between_batches();
  }
}

bool OrderedInputs::is_wanted(const Input& input) const {
  return !input.has_ended && (!merger_.has_events(input.index) || !input.opening.is_done());
}

// The one that is furthest behind, among those with no event at hand.
OrderedInputs::Input* OrderedInputs::awaited() {
  const auto urgency = [&](const Input& input) {
    return std::pair(input.silence.is_idle(),
                     input.has_begun ? keeper_.in_ticks(input.reached(), input.index) : kEarliest);
  };
  Input* first = nullptr;
  for (Input& input : inputs_) {
    if (is_wanted(input) && (first == nullptr || urgency(input) < urgency(*first))) first = &input;
  }
  return first;
}

// False if a pipe gave no row by then.
bool OrderedInputs::pull(Input& input, Deadline deadline) {
  current_ = &input;
  if (!input.opening.is_done()) {
    if (std::optional<TableReader> reader = input.opening.take(deadline)) open(input, *std::move(reader));
  }
  const std::optional<std::size_t> rows =
      input.opening.is_done() ? decoder_.read_batch(input.index, *this, deadline) : 0;
  if (rows == 0 && input.opening.is_pipe()) {
    endure_silence(input);
    return false;
  }
  ++pulls_;
  input.silence.hear(rows.has_value());
  if (!rows) (input.opening.is_pipe() && !live_.state.empty() ? input.is_closed : input.has_ended) = true;
  if (input.has_ended) flush(input);
  // No checkpoint could follow, however long a pipe took to get that far.
  if (has_pipe_ && !live_.state.empty() && !input.opening.is_pipe()) decoder_.reader(input.index).check();
  return true;
}

[[gnu::cold]] void OrderedInputs::open(Input& input, TableReader reader) {
  require_form(input, reader.schema());
  // Each input's chunks take a few MB.
  if (inputs_.size() <= 2) reader.read_ahead();
  decoder_.adopt(input.index, std::move(reader));
  std::vector<const BatchSource*> sources;
  sources.reserve(inputs_.size());
  for (const Input& one : inputs_) {
    if (!decoder_.has_adopted(one.index)) return;
    sources.push_back(&decoder_.table(one.index));
  }
  if (std::ranges::none_of(sources, [](const BatchSource* one) { return one->schema().columns.empty(); }))
    decoder_.require_filters_used();
  plan_.on_open(sources);
}

void OrderedInputs::endure_silence(Input& input) {
  const bool others_have_rows =
      std::ranges::any_of(inputs_, [&](const Input& one) { return merger_.has_events(one.index); });
  const bool may_idle = input.opening.is_done() || !(plan_.needs_every_input || input.has_begun);
  if (input.silence.endure(others_have_rows, may_idle)) go_on_without(input);
}

// Should it come back, none of its rows may be before those that it has given.
void OrderedInputs::go_on_without(Input& input) {
  ++pulls_;
  input.was_passed = true;
  if (input.has_begun)
    input.order.advance(input.latest + input.order.lateness(),
                        [&](WaitingEvents::Id id) { release(input, id); });
}

void OrderedInputs::let_go_of(Input& closed) {
  go_on_without(closed);
  closed.leaps_to = closed.leaps_to ? std::nullopt : decoder_.time_after_jump(closed.index);
  closed.has_ended = !closed.leaps_to;
  if (closed.has_ended) flush(closed);
}

void OrderedInputs::flush(Input& input) {
  current_ = &input;
  if (!keeper_.has_failed()) decoder_.follow_jump(input.index, *this);
  if (!keeper_.has_failed()) input.order.flush([&](WaitingEvents::Id id) { release(input, id); });
}

// Reads the other files as far as the input with the bad row got, so that what is written does not depend on
// where their batches end. A pipe is not waited for, since the error is due now.
void OrderedInputs::catch_up_with(Input& broken) try {
  if (!is_merged_ || keeper_.has_failed()) return;
  static_cast<void>(context_.run_until_cancelled([&] {
    flush(broken);
    const auto is_behind = [&](const Input& input) {
      return !input.has_begun || keeper_.in_ticks(input.order.watermark(), input.index) <=
                                     keeper_.in_ticks(broken.latest, broken.index);
    };
    for (Input& input : inputs_) {
      if (&input == &broken || !broken.has_begun || input.opening.is_pipe()) continue;
      while (!input.has_ended && is_behind(input)) {
        pull(input, {});
        merge();
      }
    }
  }));
} catch (const UserError&) {
  // The first error is the one to report.
  return;
}

void OrderedInputs::finish(bool is_whole, bool ends_at_slowest) {
  static_cast<void>(context_.run_until_cancelled([&] {
    for (Input& input : inputs_) {
      if (!input.has_ended) flush(input);
      input.has_ended = input.has_ended || is_whole || !ends_at_slowest;
    }
    if (!keeper_.has_failed()) merge(/*is_flushed=*/true);
    keeper_.finish(is_whole);
  }));
  // An input that could not be opened must not cost the rejects of an earlier run.
  if (std::ranges::any_of(inputs_, [&](const Input& input) { return decoder_.has_adopted(input.index); }))
    decoder_.commit_rejects();
}

void OrderedInputs::advise_on_lateness() {
  if (most_behind_ == 0) return;
  const Int128 ticks =
      divide(most_behind_ * keeper_.ticks_in_one(most_behind_in_), kBillion, TimeAxis::Round::Up);
  context_.warn(message("dropped {}; `lateness` {} would have put them all in order",
                        count_of(decoder_.counts().late, "late row"),
                        decoder_.axis().format_duration(ticks)));
}

void OrderedInputs::begin_run(const FileClock& clock) {
  keeper_.set_unit(current_->index, clock.unit());
  if (spec_.lateness) current_->order = Reorderer<WaitingEvents::Id>(clock.length_of(*spec_.lateness));
}

bool OrderedInputs::take(const RowEvent& event) {
  Input& input = *current_;
  const bool is_first = !std::exchange(input.has_begun, true);
  if (is_first) keeper_.begin(event, std::ranges::all_of(inputs_, &Input::has_begun));
  if (merges_whole_ && !decoder_.axis().is_whole) {
    keeper_.leave_whole_numbers(event);
    follow_axis();
  }
  const Int128 now = event.stamp.in_billionths();
  if (input.was_passed && keeper_.time_of(event) < last_merged_.time) return false;
  if (now < input.order.watermark()) {
    const Int128 behind = input.latest - now;
    if (behind * keeper_.ticks_in_one(input.index) > most_behind_ * keeper_.ticks_in_one(most_behind_in_))
      std::tie(most_behind_, most_behind_in_) = std::pair(behind, input.index);
    return false;
  }
  input.latest = std::max(input.latest, now);
  // The first event's time may be of the axis that the keeper has just left.
  if ((input.order.lateness() > 0 || is_first) && !event.lacks_key) {
    wait(input, event);
  } else {
    input.order.advance(now, [&](WaitingEvents::Id id) { release(input, id); });
    if (!event.lacks_key) is_merged_ ? merger_.add(event) : keeper_.take(event);
  }
  return true;
}

[[gnu::noinline]] void OrderedInputs::wait(Input& input, const RowEvent& event) {
  input.waiting_bytes.add(bytes_while_waiting(event));
  input.order.push(event.stamp.in_billionths(), waiting_.put(event),
                   [&](WaitingEvents::Id id) { release(input, id); });
  if (!live_.budget) return;
  // The operator would say so too, but not while every row waits.
  std::size_t waiting = 0;
  for (const Input& one : inputs_) waiting += one.waiting_bytes.footprint();
  if (waiting <= *live_.budget) return;
  keeper_.fail();
  refuse(
      "{}: line {}: the rows that wait under `lateness` take more than `budget`; lower the one, or raise the "
      "other",
      input.name, event.batch->line(event.row));
}

std::size_t OrderedInputs::bytes_while_waiting(const RowEvent& event) const {
  if (spec_.bytes_per_waiting_row > 0)
    return spec_.bytes_per_waiting_row + whole_bytes(event.number(size_, 0));
  return live_.budget ? kBytesPerTuple + event.row_text().size() : 0;
}

[[gnu::noinline]] void OrderedInputs::release(Input& input, WaitingEvents::Id id) {
  RowEvent event = is_merged_ ? waiting_.peek(id) : waiting_.take(id);
  event.waiting_bytes = input.waiting_bytes.remove(bytes_while_waiting(event));
  event.time = keeper_.time_of(event);
  is_merged_ ? merger_.add_stored(event, id) : keeper_.take(event);
}

[[gnu::noinline]] void OrderedInputs::follow_axis() {
  merges_whole_ = false;
  merger_.change_times([&](const RowEvent& event) { return keeper_.time_of(event); });
  if (last_merged_.time != kEarliest)
    last_merged_.time = whole_in_nanoseconds(last_merged_.time, keeper_.ticks_in_one(last_merged_.source));
}

void OrderedInputs::merge(bool is_flushed) {
  if (!is_merged_) return;
  // Rows from a checkpoint cannot be written until their input has shown its columns again.
  const bool awaits_first_row = std::ranges::any_of(inputs_, [](const Input& input) {
    return input.has_begun ? !input.opening.is_done() : !input.has_ended && !input.silence.is_idle();
  });
  if (awaits_first_row || std::ranges::none_of(inputs_, &Input::has_begun)) return;
  keeper_.start();
  if (merges_whole_ && !decoder_.axis().is_whole) follow_axis();
  for (const Input& input : inputs_) {
    const Int128 reached = is_flushed ? input.latest : input.reached();
    merger_.set_watermark(input.index, input.has_ended || input.silence.is_idle()
                                           ? std::nullopt
                                           : std::optional(keeper_.in_ticks(reached, input.index)));
  }
  merger_.release([&](RowEvent& event) {
    if (spec_.lateness) {
      waited_bytes_ +=
          event.waiting_bytes - std::exchange(inputs_[event.source].waited_bytes, event.waiting_bytes);
      event.waiting_bytes = waited_bytes_;
    }
    last_merged_ = {event.time, event.source};
    keeper_.take(event);
  });
}

}  // namespace spillway
