#include <algorithm>

#include <spillway/harness/push/pushed_join.hpp>
#include <spillway/harness/push/pushed_settings.hpp>
#include <spillway/harness/query/live_spec.hpp>
#include <spillway/harness/query/policy_choice.hpp>
#include <spillway/harness/trace/side_names.hpp>

namespace spillway {
namespace {

CarriedColumns carried_on(Side side, const Options& settings) {
  const char* name = side == Side::Right && settings.has("right-carry") ? "right-carry" : "carry";
  return {settings.list(name), side == Side::Left ? "left_" : "right_", name};
}

std::vector<std::string> usual_operands(const Options& settings) {
  if (settings.has("side") || settings.has("sides")) return {"<table>"};
  return {"<table 1>", "<table 2>"};
}

}  // namespace

PushedJoin::PushedJoin(Request request)
    : request_(std::move(request)),
      spec_(spec_for(usual_operands(request_.settings))),
      clock_(spec_.trace),
      memory_(spec_.memories.front().tuples),
      carried_{{carried_on(Side::Left, request_.settings), carried_on(Side::Right, request_.settings)}} {
  if (spec_.trace.streams > 2) refuse("`sides`: this join has two sides; give the left and the right");
  const PolicyChoice policy = choose_policies(spec_, clock_.axis()).front();
  if (policy.entry->info.sees_future)
    refuse("`policy` {}: it sees the future, so it is only for comparison; choose another", policy.label);
  const JoinConfig config = spec_.rules.apply(
      {spec_.window.on(clock_.axis()), memory_, spec_.step, spec_.split, derive_seed(spec_.seed, 0)});
  join_ = policy.entry->make(
      {config, policy.parameters, nullptr, nullptr, [this](std::uint32_t key) { return keys_.text(key); }});
}

JoinSpec PushedJoin::spec_for(std::vector<std::string> operands) const {
  Request request = request_;
  request.operands = std::move(operands);
  JoinSpec spec = read_shed_join_spec(request).join;
  read_as_batches(spec.trace);
  return spec;
}

const PushedJoin::Outcome& PushedJoin::push(Side side, const PushedTime& time, std::string_view key,
                                            const Attributes& attributes) {
  require_whole();
  require_no_filters(spec_.trace);
  const Time ticks = clock_.time_of(time);
  batch_.clear();
  if (!key.empty()) {
    batch_.events.push_back({ticks, hash_key(key), &attributes, keys_.number_of(key), side});
    batch_.rows.push_back(next_rows_[side]++);
  }
  return run([] {}, [] {});
}

const PushedJoin::Outcome& PushedJoin::finish() {
  require_whole();
  batch_.clear();
  return run([] {}, [&] { end_stream(); });
}

const PushedJoin::Outcome& PushedJoin::set_memory(std::size_t tuples) {
  require_whole();
  if (spec_.rules.limits_bytes())
    refuse("`memory` is in bytes under `size`, and such a limit cannot be changed");
  batch_.clear();
  run([] {}, [&] { join_->resize(memory_ = tuples, &log_); });
  for (const Side side : kSides) carried_[side].end_batch({}, outcome_.gone[side]);
  return outcome_;
}

BuiltTable PushedJoin::push_tables(const std::vector<std::string>& names,
                                   std::shared_ptr<const GivenTables> tables, bool is_last, Context& context,
                                   const std::function<void()>& poll) {
  require_whole();
  batch_.clear();
  if (names.size() > 2 || (names.empty() && !is_last))
    refuse("give one table with a `side` column, or the left and the right");
  if (!names.empty()) {
    if (names != operands_) spec_ = spec_for(names);
    operands_ = names;
    const std::int64_t later = std::ranges::max(next_rows_.values);
    const PerSide<std::int64_t> first_rows =
        names.size() == 1 ? PerSide<std::int64_t>{{later, later}} : next_rows_;
    const PerSide<std::string> name_on{{names.front(), names.back()}};
    TraceSpec trace = spec_.trace;
    trace.follows = clock_.latest();
    trace.read.given = std::move(tables);
    const TimeAxis axis = batch_.read(trace, first_rows, keys_, context, poll);
    if (!batch_.events.empty()) clock_.require_suited(axis);

    const auto& sources = trace.read.given->by_operand;
    PerSide<BuiltTable> columns;
    for (const Side side : kSides)
      columns[side] = carried_[side].read(sources.at(name_on[side]), name_on[side]);
    for (const Side side : kSides) {
      carried_[side].begin_batch(std::move(columns[side]), first_rows[side]);
      next_rows_[side] = first_rows[side] + count_rows(sources.at(name_on[side]));
    }
  }
  const std::uint64_t late = counts().late;
  run(poll, [&] {
    if (is_last) end_stream();
  });
  if (counts().late > late) context.note("rows from before the last batch's end are late, and meet nothing");

  is_half_done_ = true;
  BuiltTable results;
  for (const Side side : kSides)
    results.emplace_back(name_of(side), BuiltType::integers()).append_row_numbers(outcome_.results[side]);
  for (const Side side : kSides) {
    carried_[side].gather(outcome_.results[side], results);
    carried_[side].end_batch(outcome_.held[side], outcome_.gone[side]);
  }
  batch_.clear();
  if (outcome_.results[Side::Left].size() > kMaxKeptRows) outcome_ = {};
  is_half_done_ = false;
  return results;
}

void PushedJoin::end_stream() {
  join_->finish(&log_);
  has_ended_ = true;
}

void PushedJoin::require_whole() const {
  if (has_ended_) refuse("this join's stream has ended; make a new one");
  if (is_half_done_) refuse("an earlier call was stopped halfway, so this join cannot go on; make a new one");
}

PushedJoin::Tuple PushedJoin::tuple_of(std::uint64_t event) const {
  if (event < first_event_) return held_.at(event);
  const JoinEvent& own = batch_.events[event - first_event_];
  return {batch_.rows[event - first_event_], own.key, own.side};
}

const PushedJoin::Outcome& PushedJoin::run(const std::function<void()>& poll,
                                           const std::function<void()>& last) {
  constexpr std::size_t kEventsBetweenPolls = 4096;
  is_half_done_ = true;
  for (Rows* rows : {&outcome_.results, &outcome_.held, &outcome_.gone}) {
    for (const Side side : kSides) (*rows)[side].clear();
  }
  // One event may meet every tuple.
  log_.drain = [this, &poll] {
    take_log();
    poll();
  };
  first_event_ = counts().events;
  if (!batch_.events.empty()) clock_.see(batch_.events.back().time);
  has_left_.assign(batch_.events.size(), 0);
  for (std::span<const JoinEvent> rest = batch_.events; !rest.empty(); poll()) {
    const std::size_t some = std::min(rest.size(), kEventsBetweenPolls);
    join_->push(rest.first(some), &log_);
    rest = rest.subspan(some);
  }
  last();
  take_log();
  for (auto at = has_left_.begin(); (at = std::find(at, has_left_.end(), 0)) != has_left_.end(); ++at) {
    const std::uint64_t event = first_event_ + static_cast<std::uint64_t>(at - has_left_.begin());
    const Tuple tuple = tuple_of(event);
    held_.emplace(event, tuple);
    outcome_.held[tuple.side].push_back(tuple.row);
  }
  release_idle_keys();
  is_half_done_ = false;
  return outcome_;
}

// A tuple's pairs come before its exit.
void PushedJoin::take_log() {
  Rows& results = outcome_.results;
  for (const auto [left, right] : log_.pairs) {
    results[Side::Left].push_back(tuple_of(left).row);
    results[Side::Right].push_back(tuple_of(right).row);
  }
  for (const JoinLog::Exit& exit : log_.unmatched) {
    if (exit.why == Departure::Shed) continue;
    const Tuple tuple = tuple_of(exit.event);
    results[tuple.side].push_back(tuple.row);
    results[other(tuple.side)].push_back(-1);
  }
  for (const JoinLog::Exit& exit : log_.exits) {
    if (exit.event >= first_event_) {
      has_left_[exit.event - first_event_] = 1;
    } else {
      const Tuple tuple = held_.extract(exit.event).mapped();
      outcome_.gone[tuple.side].push_back(tuple.row);
    }
  }
  room_.see(results[Side::Left].size() * sizeof(std::int64_t), results[Side::Left].size());
  log_.pairs.clear();
  log_.unmatched.clear();
  log_.exits.clear();
}

// Only now and then, so that a key which keeps coming keeps its number.
void PushedJoin::release_idle_keys() {
  constexpr std::size_t kFewKeys = std::size_t{1} << 17U;
  if (keys_.size() < kFewKeys + 2 * held_.size()) return;
  std::vector<std::uint32_t> needed;
  needed.reserve(held_.size());
  for (const auto& [event, tuple] : held_) needed.push_back(tuple.key);
  keys_.keep_only(needed);
}

}  // namespace spillway
