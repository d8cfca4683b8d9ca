#include <algorithm>
#include <cmath>
#include <numeric>

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/trace/file_clock.hpp>
#include <spillway/harness/trace/trace_builder.hpp>

namespace spillway {
namespace {

constexpr std::size_t kHashBuckets = 1U << 16U;

bool is_earlier(const TraceEvent& a, const TraceEvent& b) { return a.time < b.time; }

// By how much the fullest bucket exceeds what chance explains, which is about the hottest key's events.
std::uint64_t hottest_key(std::span<const std::uint64_t> buckets, std::uint64_t events) {
  const double mean = static_cast<double>(events) / static_cast<double>(buckets.size());
  const double excess = static_cast<double>(std::ranges::max(buckets)) - mean - 6 * std::sqrt(2 * mean) - 8;
  return static_cast<std::uint64_t>(std::max(excess, 0.0));
}

template <class Value>
void reorder(GrowingArray<Value>& values, std::span<const std::size_t> order) {
  GrowingArray<Value> sorted;
  for (const std::size_t from : order) sorted.push_back(values[from]);
  values = std::move(sorted);
}

}  // namespace

TraceBuilder::TraceBuilder(const Roles& roles, const KeySample& sample)
    : trace_{.roles = roles, .columns = std::vector<TraceColumn>(roles.roles.size()), .sample = sample},
      events_by_hash_(sample.is_partial() ? kHashBuckets : 0),
      // Sorting and the runs need the rest.
      most_bytes_(available_memory() / 2) {
  for (std::size_t slot = 0; slot < roles.roles.size(); ++slot) {
    const Role* own = roles.roles[slot];
    if (own == &role::kTime || own == &role::kKey || own == &role::kSide) continue;
    (own->type == ColumnType::Text ? text_slots_ : number_slots_).push_back(slot);
  }
}

void TraceBuilder::find_keys(EventColumns& columns) const {
  const RoleSlot key = trace_.roles.slot(role::kKey);
  pages_.prepare();
  columns.keys.assign(columns.rows.size(), KeyTable::kAbsent);
  // While keys are being added, waiting would cost more than it saves.
  const std::shared_lock lock(keys_mutex_, std::try_to_lock);
  columns.has_all_keys =
      lock && key && trace_.keys.find_all(columns.batch->columns[*key].texts, columns.rows, columns.keys);
  for (std::size_t at = 0; columns.has_all_keys && at < columns.keys.size(); ++at)
    columns.events[at].key = columns.keys[at];
}

void TraceBuilder::add(EventColumns& columns) {
  auto& [batch, rows, events, keys, has_all_keys, counts, first_time, latest_time] = columns;
  if (rows.empty()) return;
  if (!has_all_keys) {
    const RoleSlot key = trace_.roles.slot(role::kKey);
    writing_keys_.lock();
    key ? trace_.keys.intern_all(batch->columns[*key].texts, rows, keys)
        : void(std::ranges::fill(keys, trace_.keys.intern("")));
    writing_keys_.unlock();
    for (std::size_t at = 0; at < keys.size(); ++at) events[at].key = keys[at];
  }
  check_order();
  const bool stays_sorted = sorted_ == trace_.events.size() && counts.moved == 0 &&
                            (sorted_ == 0 || !is_earlier(events.front(), trace_.events.back()));
  trace_.events.append(events.data(), events.size());
  pages_.look_ahead(trace_.events);
  if (stays_sorted) sorted_ = trace_.events.size();
  for (const std::size_t slot : number_slots_) {
    const std::vector<double>& numbers = batch->columns[slot].numbers;
    std::ranges::transform(rows, trace_.columns[slot].numbers.extend(rows.size()),
                           [&](std::uint32_t row) { return numbers[row]; });
  }
  for (const std::size_t slot : text_slots_) {
    const std::span<std::uint32_t> ids(trace_.columns[slot].ids.extend(rows.size()), rows.size());
    std::ranges::fill(ids, KeyTable::kAbsent);
    trace_.columns[slot].names.intern_all(batch->columns[slot].texts, rows, ids);
  }
}

void TraceBuilder::add(std::span<const TraceEvent> events, const TextColumn& texts) {
  std::vector<std::uint32_t> rows(events.size());
  std::iota(rows.begin(), rows.end(), 0U);
  std::vector<std::uint32_t> keys(events.size(), KeyTable::kAbsent);
  trace_.keys.intern_all(texts, rows, keys);
  for (const std::uint32_t row : rows)
    trace_.events.push_back({events[row].time, keys[row], events[row].side});
}

[[gnu::noinline]] void TraceBuilder::add_arrival(const RowEvent& event, std::size_t size, bool is_late) {
  const Time latest = std::max(event.time, runs_.back().latest.value_or(kEarliest));
  runs_.back().latest = latest;
  if (event.lacks_key || (trace_.sample.is_partial() && !trace_.sample.any_keeps(event.key.hash))) return;
  trace_.arrivals.push_back({event.time, latest, size, number_of(event.key.text), event.side(), is_late});
}

void TraceBuilder::check_order() {
  TraceEvent* const last_sorted = trace_.events.begin() + (sorted_ > 0 ? sorted_ - 1 : 0);
  sorted_ = static_cast<std::size_t>(std::is_sorted_until(last_sorted, trace_.events.end(), is_earlier) -
                                     trace_.events.begin());
}

[[gnu::noinline]] void TraceBuilder::leave_whole_numbers() {
  sorted_ = 0;
  std::size_t end = trace_.events.size();
  for (auto run = runs_.rbegin(); run != runs_.rend(); end = run++->first_event) {
    for (std::size_t at = run->first_event; at < end; ++at)
      trace_.events[at].time = whole_in_nanoseconds(trace_.events[at].time, run->unit);
  }
  end = trace_.arrivals.size();
  for (auto run = runs_.rbegin(); run != runs_.rend(); end = run++->first_arrival) {
    if (const std::optional<Time> latest = run->latest)
      run->latest = whole_in_nanoseconds(*latest, run->unit);
    for (ArrivedRow& row : std::span(trace_.arrivals).first(end).subspan(run->first_arrival)) {
      row.time = whole_in_nanoseconds(row.time, run->unit);
      row.latest = whole_in_nanoseconds(row.latest, run->unit);
    }
  }
}

void TraceBuilder::end_batch(std::string_view name) {
  if (writing_keys_) writing_keys_.unlock();
  std::size_t bytes = trace_.events.bytes() + trace_.arrivals.bytes();
  for (const TraceColumn& column : trace_.columns)
    bytes += column.numbers.bytes() + column.names.bytes() + column.ids.bytes();
  if (bytes + trace_.keys.bytes() > most_bytes_) {
    refuse("{}: after {} the trace takes {}, half of the memory that is free; read less with {}", name,
           count_of(trace_.events.size(), "event"), format_bytes(static_cast<double>(most_bytes_)),
           trace_.keys.size() > 1 ? message("`sample-keys` or `where`") : setting("where"));
  }
}

void TraceBuilder::measure_disorder() {
  std::size_t end = trace_.events.size();
  for (auto run = runs_.rbegin(); run != runs_.rend(); end = run++->first_event) {
    Time latest = kEarliest;
    for (const TraceEvent& event : std::span(trace_.events).first(end).subspan(run->first_event)) {
      latest = std::max(latest, event.time);
      trace_.most_behind = std::max(trace_.most_behind, elapsed(event.time, latest));
    }
  }
}

void TraceBuilder::sort_events() {
  std::vector<TraceEvent*> starts;
  starts.reserve(runs_.size() + 1);
  for (const Run& run : runs_) starts.push_back(trace_.events.begin() + run.first_event);
  starts.push_back(trace_.events.end());
  for (std::size_t run = 0; run < runs_.size(); ++run) {
    if (!std::is_sorted(starts[run], starts[run + 1], is_earlier))
      std::stable_sort(starts[run], starts[run + 1], is_earlier);
  }
  for (std::size_t width = 1; width < runs_.size(); width *= 2) {
    for (std::size_t run = 0; run + width < runs_.size(); run += 2 * width) {
      std::inplace_merge(starts[run], starts[run + width], starts[std::min(run + 2 * width, runs_.size())],
                         is_earlier);
    }
  }
}

void TraceBuilder::sort_events_and_columns() {
  std::vector<std::size_t> order(trace_.events.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](std::size_t event) { return trace_.events[event].time; });
  reorder(trace_.events, order);
  if (!trace_.waiting_bytes.empty()) reorder(trace_.waiting_bytes, order);
  for (const std::size_t slot : number_slots_) reorder(trace_.columns[slot].numbers, order);
  for (const std::size_t slot : text_slots_) reorder(trace_.columns[slot].ids, order);
}

Trace TraceBuilder::finish(const TimeAxis& axis, const InputCounts& counts) {
  if (writing_keys_) writing_keys_.unlock();
  trace_.axis = axis;
  trace_.counts = counts;
  check_order();
  if (counts.moved > 0) measure_disorder();
  if (sorted_ < trace_.events.size()) {
    number_slots_.empty() && text_slots_.empty() && trace_.waiting_bytes.empty() ? sort_events()
                                                                                 : sort_events_and_columns();
  }
  if (trace_.sample.is_partial())
    trace_.hottest_key_events = hottest_key(events_by_hash_, trace_.counts.events);
  return std::move(trace_);
}

}  // namespace spillway
