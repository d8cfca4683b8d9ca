#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <spillway/harness/formats/open_table.hpp>
#include <spillway/harness/table/table_reader.hpp>
#include <spillway/harness/trace/event_columns.hpp>
#include <spillway/harness/trace/file_clock.hpp>
#include <spillway/harness/trace/rejected_rows.hpp>
#include <spillway/harness/trace/side_names.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// What a decoder tells its consumer, which hides the calls that it needs. It must add `bool take(const
// RowEvent&)`, which is given each event in the file's order, and returns false to drop it as late.
struct EventConsumer {
  // Such a one has `prepare_batch` and `take_batch`, as a BatchConsumer's steps, and no events are made.
  static constexpr bool kTakesOnlyBatches = false;

  void open(std::size_t /*source*/, const TableSchema& /*schema*/) {}
  // Before a file's first event.
  void begin_run(const FileClock& /*clock*/) {}
  // Earlier events had whole numbers as times, and later ones will have nanoseconds.
  void leave_whole_numbers() {}
  // One that drops no event may take most batches whole, which is several times faster.
  [[nodiscard]] static bool takes_columns() { return false; }
  void prepare_columns(EventColumns& /*events*/) const {}  // on any thread, beside the other calls
  void take_columns(EventColumns& /*events*/) {}
  void end_batch(const ColumnBatch& /*batch*/) {}
  void close(const TableSchema& /*schema*/) {}
};

// A consumer throws this to go on to the next source.
struct ReadEnough {};

// Turns the batches of a specification's sources into events on one time axis: one file after another, or for
// a live stream a batch of any source at a time.
class EventDecoder {
 public:
  EventDecoder(const TraceSpec& spec, Context& context, RowText row_text = RowText::None,
               bool wants_profiles = false, Output* live_rejects = nullptr);

  // Every file of every source. Throws UserError for a source with no events, and notes what was skipped.
  template <class Consumer>
  void read_all(Consumer& consumer) {
    for (std::size_t source = 0; source < spec_.sources.size(); ++source) {
      const InputCounts before = counts_;
      read_source(source, consumer);
      if (!spec_.may_be_empty) require_events(before);
    }
    require_filters_used();
    note_skipped();
    commit_rejects();
  }

  // For a live stream, the caller opens each source with this request, and hands over its reader.
  [[nodiscard]] const TableRequest& request(std::size_t source) const { return requests_[source]; }
  void adopt(std::size_t source, TableReader reader);
  [[nodiscard]] bool has_adopted(std::size_t source) const { return files_[source] != nullptr; }
  [[nodiscard]] TableReader& reader(std::size_t source) const { return files_[source]->reader; }
  [[nodiscard]] const BatchSource& table(std::size_t source) const { return files_[source]->reader.source(); }

  // Returns the batch's rows, which are none if no row came in time, or nothing at the end.
  template <class Consumer>
  std::optional<std::size_t> read_batch(std::size_t source, Consumer& consumer, Deadline deadline) {
    file_ = files_[source].get();
    const std::shared_ptr<const ColumnBatch> batch = file_->reader.next(deadline);
    if (batch) {
      if (batch->size() > 0) require_same_kind_of_time();
      begin_batch(*batch);
      if (batch->size() > 0) decode(*batch, consumer);
      reject_faults_before(UINT64_MAX);
    } else {
      note_repeated_times();
    }
    rejected_.flush();
    return batch ? std::optional(batch->size()) : std::nullopt;
  }

  // At a source's end, or where it is cut short: the rows that wait behind a jump go on.
  template <class Consumer>
  void follow_jump(std::size_t source, Consumer& consumer) {
    file_ = files_[source].get();
    faults_ = {};
    if (file_ != nullptr && file_->guard) file_->guard->flush(jump_outcomes(consumer));
  }

  // The least time of those rows, in billionths of the source's numbers.
  [[nodiscard]] std::optional<Int128> time_after_jump(std::size_t source) const {
    return files_[source]->guard ? files_[source]->guard->nearest_waiting() : std::nullopt;
  }

  // All but the readers, between batches. Loading comes before any is adopted.
  void serialize(StateArchive& archive);

  void commit_rejects() { rejected_.commit(); }

  // A filter applies to each file that has its column. Throws UserError for one that has applied to none.
  void require_filters_used() const;
  [[gnu::noinline]] void leave_whole_numbers();

  [[nodiscard]] const TimeAxis& axis() const { return axis_; }
  [[nodiscard]] const InputCounts& counts() const { return counts_; }

 private:
  // What follows a file's times.
  struct FileTimes {
    std::unique_ptr<FileClock> clock{};             // from its first row
    std::unique_ptr<JumpGuard<HeldEvent>> guard{};  // likewise, where jumps are checked
  };

  struct OpenFile : FileTimes {
    const SourceSpec& source;
    std::uint32_t index;
    TableReader reader;
    RoleSlot time = source.roles.slot(role::kTime);
    RoleSlot key = source.roles.slot(role::kKey);
    RoleSlot side = source.roles.slot(role::kSide);
    std::vector<std::size_t> numbers{};
  };

  struct Prepared {
    std::shared_ptr<const DecodingPlan> plan;  // null if it is not
    EventColumns columns;
  };

  template <class Consumer>
  void read_source(std::size_t source, Consumer& consumer) try {
    const std::vector<InputFile> files = list_tables(spec_.sources[source].path, spec_.read, context_);
    context_.begin("reading " + spec_.sources[source].path, files.size());
    for (const InputFile& file : files) {
      const TableReader& reader = open(source, file);
      consumer.open(source, reader.schema());
      if constexpr (Consumer::kTakesOnlyBatches) {
        read_batches(consumer);
      } else {
        read(consumer);
      }
      consumer.close(reader.schema());
      context_.advance();
    }
  } catch (const ReadEnough&) {
    // The file is closed when the next is opened.
    faults_ = {};
  }

  // The rest of the file that is open.
  template <class Consumer>
  void read(Consumer& consumer) {
    const auto prepare = [&](const ColumnBatch& batch, std::size_t slot) {
      Prepared& ahead = prepared_.at(slot);
      ahead.plan = current_plan();
      if (ahead.plan && !ahead.columns.decode(batch, *ahead.plan)) ahead.plan.reset();
      if (ahead.plan) consumer.prepare_columns(ahead.columns);
    };
    const auto take = [&](const ColumnBatch& batch, std::size_t slot) {
      begin_batch(batch);
      if (!prepared_[slot].plan) prepare(batch, slot);
      if (accepts(prepared_[slot])) {
        consumer.take_columns(prepared_[slot].columns);
      } else if (batch.size() > 0) {
        decode(batch, consumer);
        if (consumer.takes_columns()) update_plan();
      }
      reject_faults_before(UINT64_MAX);
      consumer.end_batch(batch);
    };
    file_->reader.drain({prepare, take});
    end_file(consumer);
  }

  template <class Consumer>
  void end_file(Consumer& consumer) {
    if (file_->guard) file_->guard->flush(jump_outcomes(consumer));
    note_repeated_times();
  }

  template <class Consumer>
  void read_batches(Consumer& consumer) {
    const auto take = [&](const ColumnBatch& batch, std::size_t slot) {
      begin_batch(batch);
      counts_.events += batch.size();
      consumer.take_batch(batch, slot);
      consumer.end_batch(batch);
    };
    file_->reader.drain({std::bind_front(&Consumer::prepare_batch, &consumer), take});
  }

  void begin_batch(const ColumnBatch& batch) {
    faults_ = spec_.read.skip_bad ? batch.faults : std::span<const RowFault>();
    counts_.filtered += batch.filtered;
    counts_.empty_time += batch.untimed;
    counts_.bad += batch.faults.size();
  }

  template <class Consumer>
  [[gnu::flatten]] void decode(const ColumnBatch& batch, Consumer& consumer) {
    OpenFile& open = *file_;
    if (!open.clock) {
      if (start_clock(batch)) consumer.leave_whole_numbers();
      consumer.begin_run(*open.clock);
    }

    const std::size_t rows = batch.size();
    const TextColumn* keys = open.key ? &batch.columns[*open.key].texts : nullptr;
    const TextColumn* sides = open.side ? &batch.columns[*open.side].texts : nullptr;
    const Column* times = open.time && !spec_.by_rows ? &batch.columns[*open.time] : nullptr;
    if (keys != nullptr) hash_keys(*keys, hashes_);
    for (RowEvent event{.batch = &batch, .stream = open.source.stream, .key = no_key_, .source = open.index};
         event.row < rows; ++event.row) {
      if (keys != nullptr) {
        event.key = {(*keys)[event.row], hashes_[event.row]};
        event.lacks_key = event.key.text.empty();
      }
      if (sides != nullptr && !find_side(*sides, event)) continue;
      if (!open.numbers.empty() && !event.lacks_key && !has_allowed_numbers(event)) continue;
      event.stamp =
          times != nullptr ? open.clock->time_of(*times, event.row) : Decimal{rows_[event.stream]++};
      if (!open.guard || open.guard->admits(event.stamp.in_billionths())) {
        place(event, *open.clock, consumer);
      } else {
        offer_to_guard(event, consumer);
      }
    }
  }

  template <class Consumer>
  [[gnu::noinline]] void offer_to_guard(const RowEvent& event, Consumer& consumer) {
    reject_faults_before(event.batch->line(event.row));
    file_->guard->offer(event.stamp.in_billionths(), HeldEvent(event), jump_outcomes(consumer));
  }

  template <class Consumer>
  JumpGuard<HeldEvent>::Outcomes jump_outcomes(Consumer& consumer) {
    const auto pass = [this, &consumer](const HeldEvent& held) {
      RowEvent event = held.event;
      place(event, *file_->clock, consumer);
    };
    return {pass, [this](const HeldEvent& held) { turn_away(Rejection::Leaping, held.event); },
            [this](const HeldEvent& held) {
              rejected_.note_waiting(file_->reader.schema(), held.batch->line(held.event.row));
            }};
  }

  bool find_side(const TextColumn& sides, RowEvent& event) {
    const std::optional<Side> side = side_names_.side_of(sides, event.row);
    if (side) {
      event.stream = static_cast<std::uint32_t>(*side);
    } else if (side_names_.are_given()) {
      ++counts_.other_side;
    } else {
      reject(event, file_->side, side_names_.explain(sides[event.row]));
    }
    return side.has_value();
  }

  bool has_allowed_numbers(const RowEvent& event) {
    const Roles& roles = file_->source.roles;
    for (const std::size_t slot : file_->numbers) {
      if (roles.roles[slot]->rule.allows(event.number(slot)) || std::isnan(event.number(roles.excuse)))
        continue;
      if (roles.roles[slot] == &role::kWeight && roles.weightless == event.side()) continue;
      reject_number(event, slot);
      return false;
    }
    return true;
  }

  template <class Consumer>
  void place(RowEvent& event, FileClock& clock, Consumer& consumer) {
    if (axis_.is_whole && event.stamp.billionths != 0) {
      leave_whole_numbers();
      consumer.leave_whole_numbers();
    }
    const std::optional<Time> time = axis_.is_whole ? event.stamp.whole : clock.in_nanoseconds(event.stamp);
    if (!time) return reject(event, file_->time, clock.why_not_nanoseconds(event.stamp));
    event.time = *time;
    if (!consumer.take(event)) return turn_away(Rejection::Late, event);
    const bool is_in_order = spec_.by_rows || clock.advance(event.stamp);
    ++(event.lacks_key ? counts_.empty_key : counts_.events);
    if (!is_in_order && !event.lacks_key) ++counts_.moved;
  }

  const TableReader& open(std::size_t source, const InputFile& file);
  std::shared_ptr<const DecodingPlan> current_plan();
  void update_plan();
  void require_same_whole_names(const TableRequest& request, const TableSchema& schema);
  // Counts its rows, if it was prepared by the plan that still holds, and follows in time.
  bool accepts(const Prepared& ahead);
  // True if that ended the counting in whole numbers.
  [[gnu::noinline]] bool start_clock(const ColumnBatch& batch);
  void require_same_kind_of_time() const;
  void settle_axis();
  [[gnu::noinline]] void reject_number(const RowEvent& event, std::size_t slot);
  [[gnu::noinline]] void reject(const RowEvent& event, RoleSlot slot, const std::string& why);
  [[gnu::noinline]] void turn_away(Rejection kind, const RowEvent& event, RowFault fault = {});
  // Of the present batch, so that rejected rows are in the file's order wherever batches end.
  [[gnu::noinline]] void reject_faults_before(std::uint64_t line);
  void require_events(const InputCounts& before) const;
  void note_repeated_times() const;
  void note_skipped() const;

  const TraceSpec& spec_;
  Context& context_;
  RejectedRows rejected_;
  std::span<const RowFault> faults_;
  std::vector<TableRequest> requests_;            // by source
  std::vector<std::unique_ptr<OpenFile>> files_;  // likewise
  std::vector<FileTimes> loaded_times_;           // likewise, until it is adopted
  OpenFile* file_ = nullptr;                      // the one that is being read
  SideNames side_names_;
  TimeAxis axis_;
  InputCounts counts_;
  HashedText no_key_{"", hash_key("")};
  std::vector<std::uint64_t> hashes_;
  std::vector<Prepared> prepared_ = std::vector<Prepared>(BatchConsumer::kSlots);
  std::mutex plan_mutex_;
  std::shared_ptr<const DecodingPlan> plan_;              // null before a file's first rows
  std::vector<std::int64_t> rows_;                        // by stream
  std::set<std::pair<std::int64_t, std::string>> units_;  // of the files of numeric times, with their sources
  std::vector<std::string> value_units_;
  std::vector<std::string> first_header_;
  std::vector<bool> filter_was_used_;
  std::set<std::string> other_columns_;  // of the files to which a filter did not apply
  std::string timed_file_;
  std::string untimed_file_;
};

}  // namespace spillway
