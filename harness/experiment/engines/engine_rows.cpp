#include <algorithm>
#include <bit>
#include <numeric>

#include <spillway/harness/experiment/engines/engine_rows.hpp>

namespace spillway {

void sort_arrivals(std::vector<ArrivedRow>& rows, Time ArrivedRow::*by) {
  const auto is_before = [by](const ArrivedRow& a, const ArrivedRow& b) { return a.*by < b.*by; };
  if (!std::is_sorted(rows.begin(), rows.end(), is_before))
    std::stable_sort(rows.begin(), rows.end(), is_before);
}

EngineRows::EngineRows(std::span<const ArrivedRow> arrivals, bool has_two_inputs, Time warm_up_end)
    : counted_from(warm_up_end) {
  while (first_counted < arrivals.size() && arrivals[first_counted].latest < counted_from) ++first_counted;
  set_clocks(arrivals, has_two_inputs);
  sort_into_groups();
}

void EngineRows::set_clocks(std::span<const ArrivedRow> arrivals, bool has_two_inputs) {
  PerSide<std::size_t> rows_left;
  for (const ArrivedRow& row : arrivals) ++rows_left[row.side];
  PerSide<Time> latest{{kNoClock, kNoClock}};
  PerSide<Time> watermarks = latest;
  rows.reserve(arrivals.size());
  for (const ArrivedRow& row : arrivals) {
    rows.push_back({row.time, std::min(watermarks[Side::Left], watermarks[Side::Right]),
                    latest[other(row.side)], row.size, 2 * row.key + static_cast<std::uint32_t>(row.side),
                    0});
    latest[row.side] = std::max(latest[row.side], row.time);
    watermarks[row.side] = row.latest;
    if (!has_two_inputs) watermarks[other(row.side)] = row.latest;
    // An input that has ended holds nothing back.
    if (--rows_left[row.side] == 0 && has_two_inputs) watermarks[row.side] = kFarthest;
  }
}

void EngineRows::sort_into_groups() {
  std::uint32_t groups = 0;
  for (std::uint32_t at = 0; at < rows.size(); ++at) {
    by_time[rows[at].side()].push_back(at);
    groups = std::max(groups, (rows[at].group | 1U) + 1);
  }
  group_starts.resize(groups + 1);
  for (const EngineRow& row : rows) ++group_starts[row.group + 1];
  std::partial_sum(group_starts.begin(), group_starts.end(), group_starts.begin());
  std::vector<std::uint32_t> next = group_starts;
  time_at.resize(rows.size());
  row_at.resize(rows.size());
  const auto is_earlier = [&](std::uint32_t a, std::uint32_t b) { return rows[a].time < rows[b].time; };
  for (std::vector<std::uint32_t>& sorted : by_time.values) {
    if (!std::is_sorted(sorted.begin(), sorted.end(), is_earlier))
      std::sort(sorted.begin(), sorted.end(), is_earlier);
    for (const std::uint32_t at : sorted) {
      EngineRow& row = rows[at];
      row.place = next[row.group]++;
      time_at[row.place] = row.time;
      row_at[row.place] = at;
    }
  }
}

PlaceSpan EngineRows::partners_of(const EngineRow& row, Interval interval, Time earliest) const {
  earliest = std::max(earliest, row.time - reach_of(interval, other(row.side())));
  if (row.time < counted_from) earliest = std::max(earliest, counted_from);
  const Time* const times = time_at.data();
  const Time* const end = times + group_starts[row.partners() + 1];
  const Time* const first = std::lower_bound(times + group_starts[row.partners()], end, earliest);
  const Time* const last = std::upper_bound(first, end, row.time + reach_of(interval, row.side()));
  return {static_cast<std::uint32_t>(first - times), static_cast<std::uint32_t>(last - times)};
}

std::vector<EnginePair> EngineRows::pairs(Interval interval, std::uint64_t stride) const {
  std::vector<EnginePair> found;
  std::uint64_t skip = 0;
  for (const std::uint32_t left : by_time[Side::Left]) {
    const auto [first, end] = partners_of(rows[left], interval);
    for (; skip < end - first; skip += stride) {
      const std::uint32_t right = row_at[first + skip];
      const EngineRow& earlier = rows[std::min(left, right)];
      const EngineRow& later = rows[std::max(left, right)];
      found.push_back({rows[right].time - rows[left].time, later.clock - earlier.time,
                       later.opposite_latest - earlier.time, std::max(left, right), earlier.side()});
    }
    skip -= end - first;
  }
  std::sort(found.begin(), found.end(),
            [](const EnginePair& a, const EnginePair& b) { return a.delay < b.delay; });
  return found;
}

ByTenth EngineRows::results(Interval interval, Time retention) const {
  ByTenth made{};
  StoredRows stored(*this);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const EngineRow& row = rows[at];
    made[tenth_of(at)] +=
        stored.count(row.partners(), partners_of(row, interval, row.opposite_latest - retention));
    stored.add(row);
  }
  return made;
}

void StoredRows::change(const EngineRow& row, std::uint32_t by) {
  const std::uint32_t start = rows_.group_starts[row.group];
  const std::uint32_t size = rows_.group_starts[row.group + 1] - start;
  for (std::uint32_t at = row.place - start; at < size; at |= at + 1) tree_[start + at] += by;
}

std::uint32_t StoredRows::count_before(std::uint32_t group, std::uint32_t place) const {
  const std::uint32_t start = rows_.group_starts[group];
  std::uint32_t sum = 0;
  for (std::uint32_t end = place - start; end > 0; end &= end - 1) sum += tree_[start + end - 1];
  return sum;
}

const EngineRow* StoredRows::earliest(std::uint32_t group) const {
  const std::uint32_t start = rows_.group_starts[group];
  const std::uint32_t size = rows_.group_starts[group + 1] - start;
  std::uint32_t empty = 0;
  for (std::uint32_t step = std::bit_floor(size); step > 0; step /= 2) {
    if (empty + step <= size && tree_[start + empty + step - 1] == 0) empty += step;
  }
  return empty < size ? &rows_.rows[rows_.row_at[start + empty]] : nullptr;
}

}  // namespace spillway
