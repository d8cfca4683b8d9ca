#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/query/aggregate_roles.hpp>

namespace spillway {

// Gives readings the cells of their rows, where a query has several columns or its rows have weights.
class RowCells {
 public:
  RowCells(const AggregateRoles& roles, const AggregateSpec& spec, std::size_t query)
      : prior_weight_(roles.prior_weight) {
    const std::vector<std::size_t>& slots = roles.queries[query].values;
    values_.assign(slots.begin(),
                   slots.begin() + static_cast<std::ptrdiff_t>(spec.queries[query].values.size()));
  }

  // Of a reading's cells, or 0 if it needs none.
  [[nodiscard]] std::size_t width() const {
    return values_.size() > 1 || prior_weight_ ? 1 + std::max<std::size_t>(values_.size(), 1) : 0;
  }

  // `number(slot)` is the row's. A count of rows has the value 1.
  template <class Number>
  [[nodiscard]] double first_value(Number number) const {
    return values_.empty() ? 1 : number(values_[0]);
  }

  template <class Number>
  [[nodiscard]] bool has_any_value(Number number) const {
    for (const std::size_t slot : values_) {
      if (!std::isnan(number(slot))) return true;
    }
    return values_.empty();
  }

  // Where the first column is empty, its group's last value stands in, for the samplers that know no other.
  template <class Number>
  void fill(Reading& reading, std::span<double> cells, Number number) {
    cells[0] = prior_weight_ ? number(*prior_weight_) : 1;
    cells[1] = reading.value;
    for (std::size_t column = 1; column < values_.size(); ++column)
      cells[1 + column] = number(values_[column]);
    double& last = grown_to(last_values_, reading.group);
    if (!std::isnan(reading.value)) last = reading.value;
    reading.value = last;
    reading.cells = cells.data();
  }

  void forget(std::uint32_t group) { grown_to(last_values_, group) = 0; }
  void serialize(StateArchive& archive) { archive(last_values_); }

 private:
  RoleSlot prior_weight_;
  std::vector<std::size_t> values_;
  std::vector<double> last_values_;
};

}  // namespace spillway
