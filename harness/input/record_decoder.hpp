#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/harness/input/read_options.hpp>
#include <spillway/harness/input/rows.hpp>

namespace spillway {

struct Label {
  std::string_view text;  // empty if any of its columns is
  std::uint64_t hash = 0;
};

struct Record {
  Decimal time;                    // the file's own number, or for a date whole nanoseconds
  std::int32_t repeats_after = 0;  // see CalendarTime
  std::uint32_t row = 0;
};

struct RowFault {
  std::uint32_t line = 0;  // within the block
  std::string column{};    // empty if the fault is the whole row's
  std::string why{};
};

// One chunk of a file, and the selected values of its good rows.
struct RecordBlock {
  std::string text;
  Rows rows;
  std::vector<Record> records;
  std::vector<Label> labels;    // those of the first record, then those of the second, ...
  std::vector<double> numbers;  // likewise; NaN where missing
  std::uint64_t first_line = 0;

  std::uint32_t filtered = 0;
  std::uint32_t repeated_headers = 0;
  std::uint32_t bad = 0;
  std::optional<RowFault> first_fault;
  bool had_latin1 = false;
};

// Turns chunks of one file into records. Any number of threads may share it.
class RecordDecoder {
 public:
  // Finds the selected columns and how they are written. Throws UserError if one is not there.
  RecordDecoder(const TableFile& file, const std::string& path, const ReadOptions& options,
                const Selection& selection);

  // Fills in the block from its text. Unless bad rows are skipped, it stops at the first.
  void decode(RecordBlock& block) const;

  [[nodiscard]] bool has_time() const { return !time_.empty(); }
  [[nodiscard]] DecimalMark mark(std::size_t column) const { return marks_[column]; }
  [[nodiscard]] bool time_is_calendar() const { return time_is_calendar_; }
  [[nodiscard]] DateOrder date_order() const { return calendar_.order; }
  [[nodiscard]] bool applies(const Filter& filter) const;
  [[nodiscard]] const std::vector<std::string>& assumptions() const { return assumptions_; }

 private:
  using Columns = std::vector<std::size_t>;
  using Cells = std::span<const std::string_view>;

  struct BoundFilter {
    Filter filter;
    std::size_t column;
    CalendarStyle calendar;
  };

  enum class Outcome : std::uint8_t { Kept, Filtered, Bad };

  Outcome decode_row(const Row& row, RecordBlock& block, RowFault& fault) const;
  bool has_right_width(const Row& row, Cells cells, RowFault& fault) const;
  Outcome apply_filters(Cells cells, RowFault& fault) const;
  bool read_conditions(Cells cells, RecordBlock& block, RowFault& fault) const;
  void explain_filter(const BoundFilter& bound, std::string_view cell, RowFault& fault) const;
  bool read_time(Cells cells, Record& record, RowFault& fault) const;
  void explain_time(std::string_view text, CalendarFault why, RowFault& fault) const;
  std::string_view label_text(Cells cells, const Columns& columns, Rows& rows) const;

  Dialect dialect_;
  Columns time_;
  std::vector<Columns> labels_;
  std::vector<Columns> numbers_;
  std::vector<BoundFilter> filters_;
  std::vector<BoundFilter> conditions_;
  std::vector<DecimalMark> marks_;
  std::vector<std::string> assumptions_;
  std::size_t least_cells_ = 0;
  MissingValues missing_;
  CalendarStyle calendar_;
  bool time_is_calendar_ = false;
  bool time_is_plain_ = false;  // so that digits can be taken as they are
  bool skip_bad_ = false;
};

DialectHints hints_for(const ReadOptions& options, const Selection& selection);

}  // namespace spillway
