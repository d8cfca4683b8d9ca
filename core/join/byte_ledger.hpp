#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <spillway/core/join/held_tuples.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// The policy's statistics, or the rows that wait, outgrew the budget by themselves.
struct OverBudget : std::length_error {
  [[gnu::cold, gnu::noinline]] OverBudget(std::size_t needed_bytes, std::size_t budget)
      : std::length_error("the join needs " + std::to_string(needed_bytes) +
                          " bytes with no tuple held, and its budget is " + std::to_string(budget)),
        needed(needed_bytes) {}

  std::size_t needed;
};

// The sizes of a join's tuples, against its limits in bytes. `statistics` is what its policy takes.
class ByteLedger {
 public:
  ByteLedger(const JoinConfig& config, std::size_t key_bytes)
      : bytes_per_key_(key_bytes),
        row_bytes_(config.row_bytes),
        budget_(config.budget.value_or(kUnlimited)),
        is_split_(config.split == Split::Even) {
    const std::size_t bytes = config.bytes.value_or(kUnlimited);
    for (const Side side : kSides)
      limits_[side] = is_split_ ? even_share(bytes, 2, static_cast<std::size_t>(side)) : bytes;
  }

  [[nodiscard]] std::size_t size_of(const Attributes& attributes) const {
    return row_bytes_ > 0 ? row_bytes_ : attributes.size;
  }
  [[nodiscard]] std::size_t size_of(Slot slot) const { return sizes_[slot]; }
  [[nodiscard]] std::size_t bytes() const { return bytes_[Side::Left] + bytes_[Side::Right]; }
  [[nodiscard]] std::size_t budget() const { return budget_; }
  [[nodiscard]] bool has_budget() const { return budget_ != kUnlimited; }

  // With `more` bytes of tables in use.
  [[nodiscard]] std::size_t footprint(const auto& held, std::size_t statistics, std::size_t more = 0) const {
    return bytes() + std::max(tables_for(held.size(), held.keys()) + more, vacant_tables_) + statistics +
           waiting_;
  }

  [[nodiscard]] std::size_t tables_for_arrival(bool is_new_key) const {
    return tables_for(1, is_new_key ? 1 : 0);
  }

  // Whether the side's pool would be over a limit, were it to gain these bytes of tuples and of tables.
  [[nodiscard]] bool is_over(Side side, const auto& held, std::size_t statistics, std::size_t size = 0,
                             std::size_t tables = 0) const {
    return (is_split_ ? bytes_[side] : bytes()) + size > limits_[side] ||
           (has_budget() && (footprint(held, statistics, tables) + size > budget_ ||
                             held.size() + (tables > 0 ? 1 : 0) > tuple_limit_));
  }

  // Not even with no other tuple held.
  [[nodiscard]] bool cannot_hold(Side side, std::size_t size, std::size_t statistics) const {
    return size > limits_[side] ||
           size + std::max(tables_for(1, 1), vacant_tables_) + statistics + waiting_ > budget_;
  }

  // Tables never shrink, so when many small tuples give way to a few large ones, their room still counts.
  void end_step(const auto& held) {
    if (held.size() <= most_tuples_ && held.keys() <= most_keys_) return;
    most_tuples_ = std::max(most_tuples_, held.size());
    most_keys_ = std::max(most_keys_, held.keys());
    vacant_tables_ = std::max(tables_for(most_tuples_, most_keys_), uncounted_) - uncounted_;
  }

  // No victim gives a table's room back. So where one more tuple would make the policy's tables grow past the
  // budget, the join holds no more than it does. `growth()` gives by how much they would.
  template <class Growth>
  void plan_growth(const auto& held, Growth growth) {
    if (statistics_ < kLargeStatistics || held.size() < most_tuples_) return;
    const std::size_t bytes = growth();
    tuple_limit_ = bytes >= kLargeStatistics && footprint(held, statistics_) + bytes > budget_ ? held.size()
                                                                                               : kUnlimited;
  }

  // A list that has doubled all the same has not touched its new half. So victims may make up for that by
  // their tables too, or else it could take every one.
  void see_statistics(const auto& held, std::size_t statistics) {
    const std::size_t before = std::exchange(statistics_, statistics);
    if (statistics < before + kLargeStatistics) return;
    const std::size_t excess =
        std::min(std::max(footprint(held, statistics), budget_) - budget_, statistics - before);
    uncounted_ += excess;
    vacant_tables_ -= std::min(vacant_tables_, excess);
  }

  // With no tuple held. Rows that wait may go past the budget for a while, if only vacant tables are in their
  // way.
  [[nodiscard]] bool is_hopeless(std::size_t statistics) const {
    return statistics + std::max(vacant_tables_, waiting_) > budget_;
  }

  void set_waiting(std::size_t bytes) { waiting_ = bytes; }
  void add(Slot slot, Side side, std::size_t size) { bytes_[side] += grown_to(sizes_, slot) = size; }
  void remove(Slot slot, Side side) { bytes_[side] -= sizes_[slot]; }

  void serialize(StateArchive& archive) {
    archive(bytes_, waiting_, sizes_, most_tuples_, most_keys_, tuple_limit_, statistics_, uncounted_,
            vacant_tables_);
  }

 private:
  static constexpr std::size_t kLargeStatistics = std::size_t{2} << 20U;

  [[nodiscard]] std::size_t tables_for(std::size_t tuples, std::size_t keys) const {
    return kBytesPerTuple * tuples + bytes_per_key_ * keys;
  }

  std::size_t bytes_per_key_;
  std::size_t row_bytes_;
  std::size_t budget_;
  bool is_split_;
  PerSide<std::size_t> limits_;
  PerSide<std::size_t> bytes_;
  std::size_t waiting_ = 0;
  FlatArray<std::size_t> sizes_ = FlatArray<std::size_t>(0);  // by slot
  std::size_t most_tuples_ = 0;
  std::size_t most_keys_ = 0;
  std::size_t tuple_limit_ = kUnlimited;
  std::size_t statistics_ = 0;
  // Of the vacant tables, so that the usual ebb and flow changes nothing.
  std::size_t uncounted_ = std::size_t{4} << 20U;
  std::size_t vacant_tables_ = 0;  // what the tables count as, however few tuples are in them
};

}  // namespace spillway
