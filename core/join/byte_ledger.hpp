#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include <spillway/core/join/held_tuples.hpp>

namespace spillway {

// The policy's statistics, or the rows that wait, outgrew the budget by themselves.
struct OverBudget : std::length_error {
  OverBudget(std::size_t needed_bytes, std::size_t budget)
      : std::length_error("the join needs " + std::to_string(needed_bytes) +
                          " bytes with no tuple held, and its budget is " + std::to_string(budget)),
        needed(needed_bytes) {}

  std::size_t needed;
};

// The sizes of a join's tuples, against its limits in bytes. `statistics` is what its policy takes.
class ByteLedger {
 public:
  explicit ByteLedger(const JoinConfig& config)
      : row_bytes_(config.row_bytes),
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

  [[nodiscard]] std::size_t footprint(const HeldTuples& held, std::size_t statistics) const {
    return bytes() + kBytesPerTuple * held.size() + kBytesPerKey * held.keys() + statistics + waiting_;
  }

  // Whether the side's pool would be over a limit, were it to gain these bytes of tuples and of tables.
  [[nodiscard]] bool is_over(Side side, const HeldTuples& held, std::size_t statistics, std::size_t size = 0,
                             std::size_t tables = 0) const {
    return (is_split_ ? bytes_[side] : bytes()) + size > limits_[side] ||
           (has_budget() && footprint(held, statistics) + size + tables > budget_);
  }

  // Not even with no other tuple held.
  [[nodiscard]] bool cannot_hold(Side side, std::size_t size, std::size_t statistics) const {
    return size > limits_[side] || size + kBytesPerTuple + kBytesPerKey + statistics + waiting_ > budget_;
  }

  void set_waiting(std::size_t bytes) { waiting_ = bytes; }
  void add(Slot slot, Side side, std::size_t size) { bytes_[side] += grown_to(sizes_, slot) = size; }
  void remove(Slot slot, Side side) { bytes_[side] -= sizes_[slot]; }

 private:
  std::size_t row_bytes_;
  std::size_t budget_;
  bool is_split_;
  PerSide<std::size_t> limits_;
  PerSide<std::size_t> bytes_;
  std::size_t waiting_ = 0;
  std::vector<std::size_t> sizes_;  // by slot
};

}  // namespace spillway
