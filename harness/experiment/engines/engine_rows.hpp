// A join's rows as a stream engine gets them: in their order of arrival, and in milliseconds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/harness/experiment/tenths.hpp>
#include <spillway/harness/trace/trace.hpp>

namespace spillway {

// Times and lengths stay within this many milliseconds, so that a few can be added.
inline constexpr Time kFarthest = 1'000'000'000'000'000;
// The clock before any row has come.
inline constexpr Time kNoClock = -8 * kFarthest;

// Rows that are alike in it keep their order.
void sort_arrivals(std::vector<ArrivedRow>& rows, Time ArrivedRow::*by);

struct EngineRow {
  Time time;
  Time clock;            // the latest time that every input had reached before it came
  Time opposite_latest;  // that of the other side's rows before it
  std::size_t bytes;
  std::uint32_t group;  // twice its key, plus its side
  std::uint32_t place;  // among all rows by group, then by time

  [[nodiscard]] Side side() const { return static_cast<Side>(group & 1U); }
  [[nodiscard]] std::uint32_t partners() const { return group ^ 1U; }
};

// How far after a row's own time its partners may lie. It may be negative.
constexpr Time reach_of(Interval interval, Side side) {
  return side == Side::Left ? interval.upper : -interval.lower;
}

// A result of the join of every row, with how stale its first row was when the second came.
struct EnginePair {
  Time delay;  // right time - left time
  Time behind_clock;
  Time behind_side;      // behind the latest row of its own side
  std::uint32_t second;  // that row's place in the order of arrival
  Side first;
};

struct HeldState {
  std::size_t rows = 0;
  std::size_t bytes = 0;

  void add(const EngineRow& row) { *this = {rows + 1, bytes + row.bytes}; }
  void remove(const EngineRow& row) { *this = {rows - 1, bytes - row.bytes}; }
  void raise_to(const HeldState& now) { *this = {std::max(rows, now.rows), std::max(bytes, now.bytes)}; }
};

struct EngineRun {
  ByTenth results{};
  HeldState peak{};
};

struct PlaceSpan {
  std::uint32_t first;
  std::uint32_t end;
};

struct EngineRows {
  std::vector<EngineRow> rows{};
  std::vector<std::uint32_t> group_starts{};      // places, and their end
  std::vector<Time> time_at{};                    // by place
  std::vector<std::uint32_t> row_at{};            // by place
  PerSide<std::vector<std::uint32_t>> by_time{};  // rows
  Time counted_from = 0;
  std::size_t first_counted = 0;  // no earlier row makes a result that counts

  // `arrivals` are in milliseconds and merged. Each of two inputs has a watermark of its own.
  EngineRows(std::span<const ArrivedRow> arrivals, bool has_two_inputs, Time warm_up_end);

  [[nodiscard]] std::size_t tenth_of(std::size_t row) const {
    return row < first_counted ? 0 : (row - first_counted) * kTenths / (rows.size() - first_counted);
  }
  // The rows up to the end of so many tenths.
  [[nodiscard]] std::size_t rows_in(std::size_t tenths) const {
    return first_counted + ((rows.size() - first_counted) * tenths + kTenths - 1) / kTenths;
  }

  // A row's partners from `earliest` on, whenever they come, whose results count.
  [[nodiscard]] PlaceSpan partners_of(const EngineRow& row, Interval interval,
                                      Time earliest = kNoClock) const;
  // One in every `stride`, in order of delay.
  [[nodiscard]] std::vector<EnginePair> pairs(Interval interval, std::uint64_t stride) const;
  // Where a row can be met until it is more than `retention` behind the latest of its side.
  [[nodiscard]] ByTenth results(Interval interval, Time retention) const;

  // Over the first `end` rows. `floors_at(row)` gives each side's earliest time that is held once that row
  // has come, and may never fall.
  template <class Floors>
  [[nodiscard]] HeldState peak_held(std::size_t end, Floors floors_at) const {
    HeldState held;
    HeldState peak;
    PerSide<std::size_t> freed;
    for (std::size_t at = 0; at < end; ++at) {
      const PerSide<Time> floors = floors_at(rows[at]);
      for (const Side side : kSides) {
        const std::vector<std::uint32_t>& sorted = by_time[side];
        for (std::size_t& next = freed[side]; next < sorted.size() && rows[sorted[next]].time < floors[side];
             ++next) {
          if (sorted[next] < at) held.remove(rows[sorted[next]]);
        }
      }
      if (rows[at].time >= floors[rows[at].side()]) held.add(rows[at]);
      peak.raise_to(held);
    }
    return peak;
  }

 private:
  void set_clocks(std::span<const ArrivedRow> arrivals, bool has_two_inputs);
  void sort_into_groups();
};

// Which rows are stored, as a Fenwick tree for each group, so that a hot key's results are counted at once.
class StoredRows {
 public:
  explicit StoredRows(const EngineRows& rows) : rows_(rows), tree_(rows.rows.size()) {}

  void add(const EngineRow& row) { change(row, 1); }
  void remove(const EngineRow& row) { change(row, UINT32_MAX); }
  [[nodiscard]] std::uint32_t count(std::uint32_t group, PlaceSpan places) const {
    return count_before(group, places.end) - count_before(group, places.first);
  }
  // Null if the group has none.
  [[nodiscard]] const EngineRow* earliest(std::uint32_t group) const;

 private:
  void change(const EngineRow& row, std::uint32_t by);
  [[nodiscard]] std::uint32_t count_before(std::uint32_t group, std::uint32_t place) const;

  const EngineRows& rows_;
  std::vector<std::uint32_t> tree_;
};

}  // namespace spillway
