#include <algorithm>

#include <spillway/harness/live/ordered_inputs.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

TraceSpec as_live(TraceSpec spec) {
  spec.is_live = true;
  return spec;
}

}  // namespace

OrderedInputs::OrderedInputs(TraceSpec spec, const LiveSpec& live, Context& context)
    : spec_(as_live(std::move(spec))),
      idle_(live.idle),
      context_(context),
      decoder_(spec_, context, RowText::Padded),
      keeper_(spec_, decoder_),
      merger_(spec_.sources.size()) {
  for (std::size_t source = 0; source < spec_.sources.size(); ++source)
    has_pipe_ =
        inputs_.emplace_back(spec_, source, decoder_.request(source), context).opening.is_pipe() || has_pipe_;
  if (idle_ && !(has_pipe_ && is_merged_))
    context.note(message("`idle` has no effect, since no input can wait for a pipe"));
}

void OrderedInputs::feed(const Plan& plan) {
  keeper_.make = plan.make_operator;
  bool is_whole = false;
  try {
    is_whole = context_.run_until_cancelled([&] { read_all(plan); });
  } catch (const UserError&) {
    if (current_ != nullptr) catch_up_with(*current_, plan);
    finish(false, /*ends_at_slowest=*/true);
    throw;
  }
  finish(is_whole, plan.needs_every_input);
  if (most_behind_ == 0) return;
  const Int128 ticks =
      divide(most_behind_ * keeper_.ticks_in_one(most_behind_in_), kBillion, TimeAxis::Round::Up);
  context_.warn(message("dropped {}; `lateness` {} would have put them all in order",
                        count_of(decoder_.counts().late, "late row"),
                        decoder_.axis().format_duration(ticks)));
}

void OrderedInputs::read_all(const Plan& plan) {
  // A silent pipe is looked at this often, to warn of it and to see whether the others wait.
  constexpr std::chrono::milliseconds kPatience(50);
  while (Input* first = awaited()) {
    context_.check();
    const bool has_come = pull(*first, Clock::now() + kPatience, plan);
    for (Input& input : inputs_) {
      const bool is_due = !has_come || input.is_idle || !input.opening.is_done();
      if (is_due && &input != first && !input.has_ended && !merger_.has_events(input.index))
        pull(input, {}, plan);
    }
    merge();
    if (has_pipe_) keeper_.pause();
  }
}

// The one that is furthest behind, among those with no event at hand.
OrderedInputs::Input* OrderedInputs::awaited() {
  const auto urgency = [&](const Input& input) {
    return std::pair(input.is_idle,
                     input.has_begun ? keeper_.in_ticks(input.order.watermark(), input.index) : kEarliest);
  };
  Input* first = nullptr;
  for (Input& input : inputs_) {
    if (input.has_ended || merger_.has_events(input.index)) continue;
    if (first == nullptr || urgency(input) < urgency(*first)) first = &input;
  }
  return first;
}

// False if no row came by then.
bool OrderedInputs::pull(Input& input, Deadline deadline, const Plan& plan) {
  current_ = &input;
  if (!input.opening.is_done()) {
    if (std::optional<TableReader> reader = input.opening.take(deadline))
      open(input, *std::move(reader), plan);
  }
  const std::optional<std::size_t> rows =
      input.opening.is_done() ? decoder_.read_batch(input.index, *this, deadline) : 0;
  if (rows == 0) {
    if (input.opening.is_pipe()) endure_silence(input, plan);
    return false;
  }
  input.heard = Clock::now();
  input.blocking_since.reset();
  if (std::exchange(input.is_idle, false) && rows && input.returns.allows())
    context_.note(fmt::format("{} is heard again; its rows from before what the others reached are late",
                              name_of(input)));
  input.has_ended = !rows;
  if (input.has_ended) flush(input);
  return true;
}

void OrderedInputs::open(Input& input, TableReader reader, const Plan& plan) {
  reader.read_ahead();
  decoder_.adopt(input.index, std::move(reader));
  if (!std::ranges::all_of(inputs_, [](const Input& one) { return one.opening.is_done(); })) return;
  std::vector<const BatchSource*> sources;
  sources.reserve(inputs_.size());
  for (const Input& one : inputs_) sources.push_back(&decoder_.table(one.index));
  if (std::ranges::none_of(sources, [](const BatchSource* one) { return one->schema().columns.empty(); }))
    decoder_.require_filters_used();
  plan.on_open(sources);
}

void OrderedInputs::endure_silence(Input& input, const Plan& plan) {
  constexpr std::chrono::seconds kLongSilence(5);
  const Clock::time_point now = Clock::now();
  const bool blocks = !input.is_idle && std::ranges::any_of(inputs_, [&](const Input& one) {
    return merger_.has_events(one.index);
  });
  if (!blocks) input.blocking_since.reset();
  const Clock::time_point since = input.blocking_since.value_or(now);
  if (blocks) input.blocking_since = since;
  const bool may_idle = input.opening.is_done() || !plan.needs_every_input;
  if (blocks && may_idle && idle_ && std::chrono::nanoseconds(now - since).count() >= idle_->billionths) {
    input.is_idle = input.was_idle = true;
    flush(input);
    if (input.idlings.allows())
      context_.warn(message("{} is silent, so by `idle` the filter goes on without it", name_of(input)));
  } else if (now - input.heard >= kLongSilence && input.silences.allows()) {
    const std::string others = !blocks ? ""
                               : !may_idle
                                   ? ", and the other input waits for it, since the output needs its columns"
                                   : message(", and the other input waits for it; see `idle`");
    context_.warn(fmt::format("{} has been silent for {} s{}", name_of(input),
                              std::chrono::duration_cast<std::chrono::seconds>(now - input.heard).count(),
                              others));
  }
}

void OrderedInputs::flush(Input& input) {
  input.order.flush([&](const HeldEvent& held) { release(input, held.event); });
}

void OrderedInputs::cut_short(Input& input) {
  current_ = &input;
  if (!keeper_.has_failed()) decoder_.cut_short(input.index, *this);
  if (!keeper_.has_failed()) flush(input);
}

// Reads the other files as far as the input with the bad row got, so that what is written does not depend on
// where their batches end. A pipe is not waited for, since the error is due now.
void OrderedInputs::catch_up_with(Input& broken, const Plan& plan) try {
  if (!is_merged_ || keeper_.has_failed()) return;
  static_cast<void>(context_.run_until_cancelled([&] {
    cut_short(broken);
    const auto is_behind = [&](const Input& input) {
      return !input.has_begun || keeper_.in_ticks(input.order.watermark(), input.index) <=
                                     keeper_.in_ticks(broken.latest(), broken.index);
    };
    for (Input& input : inputs_) {
      if (&input == &broken || !broken.has_begun || input.opening.is_pipe()) continue;
      while (!input.has_ended && is_behind(input)) {
        pull(input, {}, plan);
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
      if (!input.has_ended) cut_short(input);
      input.has_ended = input.has_ended || !ends_at_slowest;
    }
    if (!keeper_.has_failed()) merge(/*is_flushed=*/true);
    keeper_.finish(is_whole);
  }));
  decoder_.commit_rejects();
}

void OrderedInputs::begin_run(const FileClock& clock) {
  keeper_.set_unit(current_->index, clock.unit());
  if (spec_.lateness) current_->order = Reorderer<HeldEvent>(clock.length_of(*spec_.lateness));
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
  if (input.was_idle && last_merged_ && keeper_.time_of(event) < last_merged_->time) return false;
  const auto let_go = [&](const HeldEvent& held) { release(input, held.event); };
  // The first event's time may be of the axis that the keeper has just left.
  const bool waits = (input.order.lateness() > 0 || is_first) && !event.lacks_key;
  if (waits && now >= input.order.watermark()) input.waiting_bytes += bytes_while_waiting(event);
  if (!(waits ? input.order.push(now, HeldEvent(event), let_go) : input.order.advance(now, let_go))) {
    const Int128 behind = input.latest() - now;
    if (behind * keeper_.ticks_in_one(input.index) > most_behind_ * keeper_.ticks_in_one(most_behind_in_))
      std::tie(most_behind_, most_behind_in_) = std::pair(behind, input.index);
    return false;
  }
  if (!waits && !event.lacks_key) hand_on(event);
  return true;
}

std::size_t OrderedInputs::bytes_while_waiting(const RowEvent& event) const {
  return spec_.bytes_per_waiting_row == 0 ? 0
                                          : spec_.bytes_per_waiting_row + whole_bytes(event.number(size_, 0));
}

void OrderedInputs::release(Input& input, RowEvent event) {
  event.waiting_bytes = input.waiting_bytes -= bytes_while_waiting(event);
  event.time = keeper_.time_of(event);
  hand_on(event);
}

void OrderedInputs::hand_on(const RowEvent& event) {
  is_merged_ ? merger_.add(event.source, event) : keeper_.take(event);
}

void OrderedInputs::follow_axis() {
  merges_whole_ = false;
  merger_.change_each([&](RowEvent& event) { event.time = keeper_.time_of(event); });
  if (last_merged_) last_merged_->time = keeper_.time_of(*last_merged_);
}

void OrderedInputs::merge(bool is_flushed) {
  if (!is_merged_) return;
  const bool awaits_first_row = std::ranges::any_of(
      inputs_, [](const Input& input) { return !input.has_begun && !input.has_ended && !input.is_idle; });
  if (awaits_first_row || std::ranges::none_of(inputs_, &Input::has_begun)) return;
  keeper_.start();
  if (merges_whole_ && !decoder_.axis().is_whole) follow_axis();
  for (const Input& input : inputs_) {
    const Int128 reached = is_flushed ? input.latest() : input.order.watermark();
    merger_.set_watermark(input.index, input.has_ended || input.is_idle
                                           ? std::nullopt
                                           : std::optional(keeper_.in_ticks(reached, input.index)));
  }
  merger_.release([&](RowEvent& event) {
    if (spec_.bytes_per_waiting_row > 0) {
      waited_bytes_ +=
          event.waiting_bytes - std::exchange(inputs_[event.source].waited_bytes, event.waiting_bytes);
      event.waiting_bytes = waited_bytes_;
    }
    if (idle_) last_merged_ = event;
    keeper_.take(event);
  });
}

std::string OrderedInputs::summary() const {
  const InputCounts& counts = decoder_.counts();
  std::uint64_t read = counts.events + counts.late;
  std::string skipped = with_commas(counts.late) + " late";
  for (const auto& [rows, fate] :
       {std::pair<std::uint64_t, std::string>{counts.empty_key, "with an empty key"},
        {counts.empty_time, "with an empty time"},
        {counts.other_side, "of neither side"},
        {counts.filtered, message("left out by `where`")},
        {counts.leaping, "leaping"},
        {counts.bad, "bad"}}) {
    read += rows;
    if (rows > 0) skipped += fmt::format(", {} {}", with_commas(rows), fate);
  }
  if (merger_.size() > 0) skipped += fmt::format(", {} ahead of a slower input", with_commas(merger_.size()));
  return fmt::format("read {} ({})", count_of(read, "row"), skipped);
}

}  // namespace spillway
