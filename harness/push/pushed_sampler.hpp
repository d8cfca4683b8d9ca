// A sampler that its caller feeds, one reading or one table at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <spillway/core/aggregate/batch_aggregate.hpp>
#include <spillway/harness/live/rows/live_keys.hpp>
#include <spillway/harness/push/carried_columns.hpp>
#include <spillway/harness/push/pushed_clock.hpp>
#include <spillway/harness/query/row_cells.hpp>

namespace spillway {

// A call that refuses its input has changed nothing. Readings are taken in the order given.
class PushedSampler {
 public:
  // The request has pushed_sampler_settings(), and no operands.
  explicit PushedSampler(Request request);
  PushedSampler(const PushedSampler&) = delete;
  PushedSampler& operator=(const PushedSampler&) = delete;

  // The columns of numbers that a reading has, the values first.
  [[nodiscard]] std::vector<std::string> number_columns() const;
  [[nodiscard]] std::size_t values() const { return spec_.queries.front().values.size(); }

  // Takes a number for each of those. Gives the weight, or 0 for a reading that goes.
  double offer(const PushedTime& time, std::string_view group, std::span<const double> numbers);
  // Gives each kept row's place in the table, its weight, and the carried columns.
  BuiltTable offer_table(const std::string& name, std::shared_ptr<const GivenTables> tables, Context& context,
                         const std::function<void()>& poll);

  void set_rate(double rate);
  void forget(std::string_view group);
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] std::size_t groups() const { return groups_.size(); }

 private:
  class TableReadings;

  // `numbers` has those of each reading in turn, by slot. The kept ones are then in the log.
  void sample(std::span<Reading> readings, std::span<const double> numbers);

  AggregateSpec spec_;
  AggregateRoles roles_;
  std::size_t slots_ = roles_.trace.sources.front().roles.roles.size();
  std::vector<std::size_t> number_slots_;
  PushedClock clock_;
  RowCells cells_;
  CarriedColumns carried_;
  double rate_;
  LiveKeys<std::monostate> groups_;
  std::unique_ptr<BatchAggregate> aggregate_;
  AggregateLog log_{.wants_kept = true, .wants_answers = false};
};

}  // namespace spillway
