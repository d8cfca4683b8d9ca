#include <algorithm>
#include <numeric>

#include <spillway/harness/push/join_batch.hpp>
#include <spillway/harness/trace/attribute_slots.hpp>
#include <spillway/harness/trace/event_decoder.hpp>

namespace spillway {
namespace {

class JoinBatchReader : public EventConsumer {
 public:
  JoinBatchReader(JoinBatch& to, const Roles& roles, PerSide<std::int64_t> first_rows, PushedKeys& keys,
                  const std::function<void()>& poll)
      : to_(to), first_rows_(first_rows), keys_(keys), poll_(poll), roles_(roles) {}

  void open(std::size_t source, const TableSchema& /*schema*/) {
    first_row_ = first_rows_[side_for(source)];
    last_start_ = to_.events.size();
  }
  [[nodiscard]] static bool takes_columns() { return true; }

  void take_columns(const EventColumns& columns) {
    const ColumnBatch& batch = *columns.batch;
    hash_keys(batch.columns[key_].texts, hashes_);
    keys_.number_all(batch.columns[key_].texts, columns.rows, numbers_);
    JoinEvent* events = to_.events.extend(columns.rows.size());
    std::int64_t* rows = to_.rows.extend(columns.rows.size());
    for (std::size_t at = 0; at < columns.rows.size(); ++at) {
      const std::uint32_t row = columns.rows[at];
      events[at] = {columns.events[at].time, hashes_[row], nullptr, numbers_[at], columns.events[at].side};
      rows[at] = row_of(batch, row);
    }
    if (!attributes_.are_any()) return;
    for (const std::uint32_t row : columns.rows) to_.attributes.push_back(attributes_.of({&batch, row}));
  }

  bool take(const RowEvent& event) {
    if (event.lacks_key) return true;
    to_.events.push_back(
        {event.time, event.key.hash, nullptr, keys_.number_of(event.key.text), event.side()});
    to_.rows.push_back(row_of(*event.batch, event.row));
    if (attributes_.are_any()) to_.attributes.push_back(attributes_.of(event));
    return true;
  }

  void end_batch(const ColumnBatch& /*batch*/) const { poll_(); }

  // Where the last table's events start.
  [[nodiscard]] std::size_t last_start() const { return last_start_; }

 private:
  [[nodiscard]] std::int64_t row_of(const ColumnBatch& batch, std::uint32_t row) const {
    return first_row_ + static_cast<std::int64_t>(batch.line(row));
  }

  JoinBatch& to_;
  PerSide<std::int64_t> first_rows_;
  PushedKeys& keys_;
  const std::function<void()>& poll_;
  const Roles& roles_;
  std::size_t key_ = roles_.slot(role::kKey).value_or(0);
  AttributeSlots attributes_{roles_};
  std::int64_t first_row_ = 0;
  std::size_t last_start_ = 0;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> numbers_;
};

template <class Value>
void put_in_order(GrowingArray<Value>& values, std::span<const std::size_t> order) {
  if (values.empty()) return;
  GrowingArray<Value> sorted;
  sorted.reserve(values.size());
  for (const std::size_t from : order) sorted.push_back(values[from]);
  values = std::move(sorted);
}

// As for a stored trace, ties keep their order, and the left table's come first.
void sort_by_time(JoinBatch& batch, std::size_t last_start, bool is_each_sorted) {
  std::vector<std::size_t> order(batch.events.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto time_of = [&](std::size_t event) { return batch.events[event].time; };
  if (is_each_sorted) {
    std::ranges::inplace_merge(order, order.begin() + static_cast<std::ptrdiff_t>(last_start), {}, time_of);
  } else {
    std::ranges::stable_sort(order, {}, time_of);
  }
  put_in_order(batch.events, order);
  put_in_order(batch.rows, order);
  put_in_order(batch.attributes, order);
}

}  // namespace

void JoinBatch::clear() {
  if (events.size() > kMaxKeptRows) *this = {};
  events.clear();
  rows.clear();
  attributes.clear();
}

TimeAxis JoinBatch::read(const TraceSpec& spec, PerSide<std::int64_t> first_rows, PushedKeys& keys,
                         Context& context, const std::function<void()>& poll) {
  clear();
  EventDecoder decoder(spec, context);
  JoinBatchReader reader(*this, spec.sources.front().roles, first_rows, keys, poll);
  decoder.read_all(reader);
  const bool is_each_sorted = decoder.counts().moved == 0;
  if (!is_each_sorted) context.note("a batch was not in time order, so it was sorted");
  if (!is_each_sorted || reader.last_start() > 0) sort_by_time(*this, reader.last_start(), is_each_sorted);
  for (std::size_t at = 0; at < attributes.size(); ++at) events[at].attributes = &attributes[at];
  return decoder.axis();
}

}  // namespace spillway
