#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <spillway/harness/input/file_clock.hpp>
#include <spillway/harness/input/load_trace.hpp>
#include <spillway/harness/input/side_names.hpp>
#include <spillway/harness/shed/live_row.hpp>

namespace spillway {

// Takes a stream's rows in time order.
class RowSink {
 public:
  RowSink() = default;
  RowSink(const RowSink&) = delete;
  RowSink& operator=(const RowSink&) = delete;
  virtual ~RowSink() = default;

  // Comes once, before any row.
  virtual void start(const TimeAxis& axis) = 0;
  virtual void take(const LiveRow& row) = 0;
  // No more rows may come for a while, so whatever is decided must be written.
  virtual void pause() = 0;
  // `is_whole` unless bad input or a signal cut the stream short.
  virtual void finish(bool is_whole) = 0;
};

// One file or pipe as rows in time order, holding no more of it than --lateness asks.
class LiveInput {
 public:
  // Reads the left columns of the spec's one operand. A row's labels are its key, if it has one, and then the
  // further ones. Waits for the first row.
  LiveInput(const TraceSpec& spec, Console& console);

  // Gives the sink every row and finishes it: also on bad input, before that is thrown, and on a signal.
  void feed(RowSink& sink);

  [[nodiscard]] const RecordReader& reader() const { return reader_; }
  [[nodiscard]] const Dialect& dialect() const { return reader_.file().dialect(); }
  [[nodiscard]] bool is_live() const { return reader_.file().chunking().is_live; }
  // "read 10 rows (1 late)"
  [[nodiscard]] std::string summary() const;

 private:
  struct Waiting {
    std::uint64_t arrival;
    StoredRow stored;

    // The heap's top is the earliest.
    bool operator<(const Waiting& other) const {
      const Time time = stored.row().time;
      const Time other_time = other.stored.row().time;
      return time != other_time ? time > other_time : arrival > other.arrival;
    }
  };

  void start(const RecordBlock& block, RowSink& sink);
  void take(const RecordBlock& block, RowSink& sink);
  bool check(const RecordBlock& block, const Record& record, LiveRow& row);
  bool place(const RecordBlock& block, const Record& record, LiveRow& row);
  std::string_view text_of(const Row& row);
  void put_in_order(const LiveRow& row, RowSink& sink);
  void release_first(RowSink& sink);
  void finish(RowSink& sink, bool is_whole);
  [[nodiscard]] bool lacks_key(const LiveRow& row) const {
    return spec_.has_sides && row.labels.front().text.empty();
  }

  const TraceSpec& spec_;
  const TraceColumns& columns_;
  Console& console_;
  RecordReader reader_;
  FileClock clock_;
  SideNames side_names_;
  TimeAxis axis_;
  Age allowed_ = 0;
  Age most_behind_ = 0;
  Time latest_ = kEarliest;
  std::vector<Waiting> waiting_;
  std::string padded_;
  InputCounts counts_;
  std::uint64_t records_ = 0;   // that the reader found good
  std::uint64_t rejected_ = 0;  // of those
};

}  // namespace spillway
