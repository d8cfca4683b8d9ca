#include <algorithm>
#include <cmath>
#include <numeric>

#include <spillway/harness/input/trace_builder.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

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

TraceBuilder::TraceBuilder(bool may_stay_whole, std::optional<std::int64_t> given_unit,
                           const KeySample& sample, std::size_t number_columns, std::size_t label_columns)
    : given_unit_(given_unit),
      events_by_hash_(sample.is_partial() ? kHashBuckets : 0),
      // Sorting and the runs need the rest.
      most_bytes_(available_memory() / 2) {
  trace_.axis.is_whole = may_stay_whole && !given_unit;
  trace_.sample = sample;
  trace_.numbers.resize(number_columns);
  trace_.labels.resize(label_columns);
}

void TraceBuilder::begin_run(const FileClock& clock) {
  if (clock.is_calendar() && trace_.axis.is_whole) leave_whole_numbers();
  trace_.axis.is_calendar = trace_.axis.is_calendar || clock.is_calendar();
  runs_.push_back({trace_.events.size(), clock.unit()});
  settle_unit();
}

void TraceBuilder::settle_unit() {
  TimeAxis& axis = trace_.axis;
  if (axis.is_whole || runs_.empty()) return;
  const bool agree = std::ranges::all_of(runs_, [&](const Run& run) { return run.unit == runs_[0].unit; });
  axis.unit = given_unit_.value_or(agree && !axis.is_calendar ? runs_[0].unit : 0);
}

void TraceBuilder::leave_whole_numbers() {
  std::size_t end = trace_.events.size();
  for (auto run = runs_.rbegin(); run != runs_.rend(); end = run++->first_event) {
    for (std::size_t at = run->first_event; at < end; ++at) {
      const Time whole = trace_.events[at].time;
      if (__builtin_mul_overflow(whole, run->unit, &trace_.events[at].time)) {
        refuse("the time {} does not fit in 64-bit nanoseconds as {}; give its unit with --time-unit", whole,
               unit_name(run->unit));
      }
    }
  }
  trace_.axis.is_whole = false;
  settle_unit();
}

void TraceBuilder::check_size(std::string_view name) const {
  std::size_t bytes = trace_.events.size() * (sizeof(TraceEvent) + trace_.numbers.size() * sizeof(double) +
                                              trace_.labels.size() * sizeof(std::uint32_t));
  for (const LabelColumn& column : trace_.labels) bytes += column.names.bytes();
  if (bytes + trace_.keys.bytes() > most_bytes_) {
    refuse("{}: after {} the trace takes {}, half of the memory that is free; read less with {}", name,
           count_of(trace_.counts.events, "event"), spell_bytes(static_cast<double>(most_bytes_)),
           trace_.keys.size() > 1 ? "--sample-keys or --where" : "--where");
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
  for (GrowingArray<double>& column : trace_.numbers) reorder(column, order);
  for (LabelColumn& column : trace_.labels) reorder(column.ids, order);
}

Trace TraceBuilder::finish() {
  if (!std::ranges::is_sorted(trace_.events, is_earlier)) {
    trace_.numbers.empty() && trace_.labels.empty() ? sort_events() : sort_events_and_columns();
  }
  if (trace_.sample.is_partial())
    trace_.hottest_key_events = hottest_key(events_by_hash_, trace_.counts.events);
  return std::move(trace_);
}

}  // namespace spillway
