#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/experiment/inspect/key_counter.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/formats/bytes/byte_source.hpp>
#include <spillway/harness/query/join_spec.hpp>
#include <spillway/harness/trace/file_clock.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// Counts times into equal bins, without knowing their range in advance.
class TimeHistogram {
 public:
  void add(Int128 time, std::uint64_t count = 1);
  // Rising numbers, each of which stands for so much time.
  void add_sorted(std::span<const std::int64_t> numbers, Int128 scale);
  // Over the range of all times added.
  [[nodiscard]] std::vector<std::uint64_t> bins(std::size_t count) const;

  [[nodiscard]] bool empty() const { return counts_.empty(); }
  [[nodiscard]] Int128 first() const { return first_; }
  [[nodiscard]] Int128 last() const { return last_; }

 private:
  struct Bucket {
    Int128 start;  // >> shift_
    std::uint64_t times;
  };

  void coarsen();

  std::vector<Bucket> counts_;  // rising
  unsigned shift_ = 0;
  Int128 first_ = 0;
  Int128 last_ = 0;
};

// What the files of one operand hold. It keeps no rows, so their size does not matter.
class TableProfile {
 public:
  TableProfile(const SourceSpec& source, const TraceSpec& spec)
      : name(source_name(source.path)),
        time_(source.roles.slot(role::kTime)),
        given_unit_(spec.time_unit),
        jump_(spec.jump) {}

  void begin_file(const TableSchema& schema);
  void add(const ColumnBatch& batch);

  // A time of `times` as the file would write it, and the seconds between the first and the last.
  [[nodiscard]] std::string format_time(Int128 time) const;
  [[nodiscard]] double seconds() const;

  std::string name;
  std::size_t files = 0;
  TableFormat format;  // of the first file
  std::vector<ColumnProfile> columns;
  std::uint64_t rows = 0;
  std::uint64_t out_of_order = 0;
  std::uint64_t leaping = 0;  // rows that a live run would set aside for their clock
  std::uint64_t first_leaping_line = 0;
  bool is_calendar = false;
  std::int64_t unit = 0;  // of the first file's times, in nanoseconds
  TimeHistogram times;    // in billionths of a nanosecond
  std::optional<KeyTotals> keys;

 private:
  void watch_for_jump(const Decimal& time, std::uint64_t line);

  RoleSlot time_;
  std::optional<std::int64_t> given_unit_;
  JumpSpec jump_;
  std::optional<JumpGuard<std::uint64_t>> guard_;
  std::vector<std::size_t> column_of_;  // by the current file's columns
  bool has_time_ = false;
  bool time_is_calendar_ = false;
  std::optional<FileClock> clock_;
};

struct SideProfile {
  std::uint64_t events = 0;
  std::uint64_t keys = 0;
  std::uint64_t events_on_shared_keys = 0;
  std::optional<double> skew{};  // the Zipf exponent that fits the commonest keys
  std::vector<KeyShare> commonest{};
};

// The results whose right time - left time is from `first` to `last`.
struct DelayBin {
  Time first = 0;
  Time last = 0;
  std::uint64_t results = 0;
};

struct JoinProfile {
  JoinSummary summary;
  std::vector<SideProfile> sides{};  // by stream
  std::uint64_t keys = 0;
  std::uint64_t shared_keys = 0;                // by all of them
  std::vector<std::vector<DelayBin>> delays{};  // of each two neighbouring streams, as a join by themselves
};

JoinProfile profile_join(const JoinJob& job);

struct Inspection {
  std::vector<TableProfile> tables{};  // one per operand
  std::optional<JoinProfile> join{};
};

// Needs no key or window, and holds no rows. Times are left out for an operand that has no such column.
Inspection inspect_tables(TraceSpec spec, bool counts_keys, Context& context);

// The same and the join, from one reading of the files.
Inspection inspect_join(const JoinSpec& spec, Context& context);

}  // namespace spillway
