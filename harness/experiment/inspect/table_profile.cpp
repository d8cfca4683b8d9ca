#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include <spillway/harness/experiment/inspect/inspect.hpp>

namespace spillway {

void TimeHistogram::add(Int128 time, std::uint64_t count) {
  constexpr std::size_t kMaxBuckets = 8192;
  first_ = counts_.empty() ? time : std::min(first_, time);
  last_ = counts_.empty() ? time : std::max(last_, time);
  const Int128 start = time >> shift_;
  auto at = counts_.empty() || start > counts_.back().start ? counts_.end() : counts_.end() - 1;
  if (at != counts_.end() && start < at->start)
    at = std::ranges::lower_bound(counts_, start, {}, &Bucket::start);
  if (at == counts_.end() || at->start != start) at = counts_.insert(at, {start, 0});
  at->times += count;
  while (counts_.size() > kMaxBuckets) coarsen();
}

void TimeHistogram::add_sorted(std::span<const std::int64_t> numbers, Int128 scale) {
  for (auto first = numbers.begin(); first != numbers.end();) {
    const Int128 start = *first * scale >> shift_;
    const auto end = std::partition_point(
        first, numbers.end(), [&](std::int64_t number) { return number * scale >> shift_ == start; });
    add(*first * scale, 0);
    add(end[-1] * scale, static_cast<std::uint64_t>(end - first));
    first = end;
  }
}

void TimeHistogram::coarsen() {
  std::size_t kept = 0;
  for (const Bucket bucket : counts_) {
    if (kept > 0 && counts_[kept - 1].start == bucket.start >> 1) {
      counts_[kept - 1].times += bucket.times;
    } else {
      counts_[kept++] = {bucket.start >> 1, bucket.times};
    }
  }
  counts_.resize(kept);
  ++shift_;
}

std::vector<std::uint64_t> TimeHistogram::bins(std::size_t count) const {
  std::vector<std::uint64_t> bins(first_ == last_ ? 1 : std::min(count, counts_.size()));
  const auto span = static_cast<double>(std::max<Int128>(last_ - first_, 1));
  for (const auto& [bucket, times] : counts_) {
    const double share = static_cast<double>(std::max<Int128>((bucket << shift_) - first_, 0)) / span;
    bins[std::min(bins.size() - 1, static_cast<std::size_t>(share * static_cast<double>(bins.size())))] +=
        times;
  }
  return bins;
}

void TableProfile::begin_file(const TableSchema& schema) {
  if (files++ == 0 || columns.empty()) format = schema.format;
  // Files may order their columns differently, and one file may use a name twice.
  std::multimap<std::string, std::size_t> unclaimed;
  for (std::size_t at = 0; at < columns.size(); ++at) unclaimed.emplace(columns[at].name, at);
  column_of_.clear();
  for (const std::string& column : schema.columns) {
    const auto known = unclaimed.lower_bound(column);
    if (known != unclaimed.end() && known->first == column) {
      column_of_.push_back(unclaimed.extract(known).mapped());
    } else {
      column_of_.push_back(columns.size());
      columns.push_back({column});
    }
  }
  has_time_ = schema.has_time;
  time_is_calendar_ = schema.time_is_calendar;
  clock_.reset();
  guard_.reset();
}

void TableProfile::add(const ColumnBatch& batch) {
  rows += batch.size() + batch.untimed;
  for (std::size_t at = 0; at < batch.profiles.size(); ++at)
    columns[column_of_[at]].merge(batch.profiles[at]);
  if (!time_ || !has_time_ || batch.size() == 0) return;
  const Column& column = batch.columns[*time_];
  FileClock& clock = clock_ ? *clock_ : clock_.emplace(time_is_calendar_, given_unit_, column.whole.front());
  if (!guard_ && jump_.is_checked) guard_ = clock.jump_guard<std::uint64_t>(jump_, 0);
  if (unit == 0) unit = clock.unit();
  is_calendar = is_calendar || clock.is_calendar();
  const auto any_bits = [](const std::vector<std::int32_t>& values) {
    return std::reduce(values.begin(), values.end(), 0, std::bit_or());
  };
  if (any_bits(column.billionths) == 0 && any_bits(column.repeats_after) == 0 &&
      std::ranges::is_sorted(column.whole) &&
      clock.advance_over(column.time(0), column.time(batch.size() - 1), 0)) {
    if (guard_ && !guard_->admits_all(column.whole, kBillion)) {
      for (std::size_t row = 0; row < batch.size(); ++row) watch_for_jump(column.time(row), batch.line(row));
    }
    return times.add_sorted(column.whole, Int128{kBillion} * clock.unit());
  }
  for (std::size_t row = 0; row < batch.size(); ++row) {
    const Decimal time = clock.time_of(column, row);
    if (!clock.advance(time)) ++out_of_order;
    watch_for_jump(time, batch.line(row));
    times.add(time.in_billionths() * clock.unit());
  }
}

void TableProfile::watch_for_jump(const Decimal& time, std::uint64_t line) {
  if (!guard_ || guard_->admits(time.in_billionths())) return;
  const auto count = [&](std::uint64_t leaping_line) {
    if (leaping++ == 0) first_leaping_line = leaping_line;
  };
  guard_->offer(time.in_billionths(), line, {[](std::uint64_t) {}, count});
}

std::string TableProfile::format_time(Int128 time) const {
  if (is_calendar) return format_calendar(static_cast<Time>(time / kBillion));
  return format_fraction(time / unit, kBillion);
}

double TableProfile::seconds() const { return static_cast<double>(times.last() - times.first()) / 1e18; }

}  // namespace spillway
