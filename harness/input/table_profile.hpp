#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/input/duration.hpp>
#include <spillway/harness/input/file_clock.hpp>
#include <spillway/harness/input/record_reader.hpp>

namespace spillway {

struct ColumnProfile {
  std::string name;
  std::uint64_t whole_numbers = 0;
  std::uint64_t fractions = 0;
  std::uint64_t dates = 0;
  std::uint64_t texts = 0;
  std::string example{};
  std::vector<std::string> first_values{};  // distinct ones, and three at most

  [[nodiscard]] std::uint64_t present() const { return whole_numbers + fractions + dates + texts; }
  // "integer", "number", "time", "text" or "empty".
  [[nodiscard]] const char* type() const;
};

// Counts times into equal bins, without knowing their range in advance.
class TimeHistogram {
 public:
  void add(Int128 time);
  // Over the range of all times added.
  [[nodiscard]] std::vector<std::uint64_t> bins(std::size_t count) const;

  [[nodiscard]] bool empty() const { return counts_.empty(); }
  [[nodiscard]] Int128 first() const { return first_; }
  [[nodiscard]] Int128 last() const { return last_; }

 private:
  std::map<Int128, std::uint64_t> counts_;  // by time >> shift_
  unsigned shift_ = 0;
  Int128 first_ = 0;
  Int128 last_ = 0;
};

// What the files of one operand hold. It keeps no rows, so their size does not matter.
class TableProfile {
 public:
  TableProfile(std::string operand, const ReadOptions& options, std::optional<std::int64_t> time_unit)
      : name(std::move(operand)), missing_(options.missing), given_unit_(time_unit) {}

  void begin_file(const RecordReader& reader);
  void add(const RecordReader& reader, const RecordBlock& block);

  // A time of `times` as the file would write it, and the seconds between the first and the last.
  [[nodiscard]] std::string spell_time(Int128 time) const;
  [[nodiscard]] double seconds() const;

  std::string name;
  std::size_t files = 0;
  Dialect dialect;  // of the first file
  std::vector<std::string> layers;
  std::vector<ColumnProfile> columns;
  std::uint64_t rows = 0;
  std::uint64_t out_of_order = 0;
  bool is_calendar = false;
  std::int64_t unit = 0;  // of the first file's times, in nanoseconds
  TimeHistogram times;    // in billionths of a nanosecond

 private:
  void add_cell(ColumnProfile& column, std::string_view cell, DecimalMark mark) const;

  MissingValues missing_;
  std::optional<std::int64_t> given_unit_;
  std::vector<std::size_t> column_of_;  // by the current file's columns
  FileClock clock_{false, std::nullopt, std::nullopt};
};

}  // namespace spillway
