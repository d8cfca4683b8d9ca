// How much more or less than expected the tuples of each class make, by age. It is believed only while it has
// predicted results better than leaving it out would, so a column of noise does no harm.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <spillway/algorithms/join/adaptive/life_table.hpp>
#include <spillway/core/join/model.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway::adaptive {

class ClassTable {
 public:
  using Row = std::uint16_t;
  static constexpr std::size_t kColumns = 8;
  static constexpr std::size_t kBinsPerColumn = kBins / kColumns;
  using ByColumn = std::array<float, kColumns>;

  ClassTable() = default;
  explicit ClassTable(std::size_t bytes) : rows_(std::max<std::size_t>(bytes / sizeof(Counts), 2)) {}

  // Classes share rows by hash. Row zero is for tuples without one.
  [[nodiscard]] Row row_of(std::uint64_t class_hash, Side side) const {
    if (class_hash == 0) return 0;
    return static_cast<Row>(1 +
                            scale_to(mix(class_hash + static_cast<std::uint64_t>(side)), rows_.size() - 1));
  }

  [[nodiscard]] bool is_empty() const { return rows_.empty(); }
  [[nodiscard]] bool helps() const { return evidence_ > kEnoughEvidence; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(rows_); }

  // Each age's is drawn towards the class's own, and that towards one.
  [[nodiscard]] ByColumn factors(Row row) const {
    const auto& [results, expected] = rows_[row];
    const float whole = (std::accumulate(results.begin(), results.end(), kPriorResults)) /
                        (std::accumulate(expected.begin(), expected.end(), kPriorResults));
    ByColumn factors{};
    for (std::size_t column = 0; column < kColumns; ++column)
      factors[column] =
          whole * (results[column] + kPriorResults) / (whole * expected[column] + kPriorResults);
    return factors;
  }

  void add_expected(Row row, const ByColumn& results) {
    const ByColumn known = factors(row);
    for (std::size_t column = 0; column < kColumns; ++column) {
      evidence_ -= (known[column] - 1) * results[column];
      rows_[row].expected[column] += results[column];
    }
  }

  void add_result(Row row, std::size_t bin) {
    evidence_ += std::log(factors(row)[bin / kBinsPerColumn]);
    rows_[row].results[bin / kBinsPerColumn] += 1;
  }

  void fade(float factor) {
    constexpr float kTiny = 1e-9F;
    // However well it once did, it is soon left out when it stops.
    evidence_ = std::min(evidence_ * factor, 4 * kEnoughEvidence);
    for (Counts& row : rows_) {
      for (float& count : row.results) count = count * factor + kTiny;
      for (float& count : row.expected) count = count * factor + kTiny;
    }
  }

 private:
  static constexpr float kPriorResults = 8;
  static constexpr double kEnoughEvidence = 20;  // in natural logarithms of the likelihood

  struct Counts {
    ByColumn results{};
    ByColumn expected{};
  };

  std::vector<Counts> rows_;
  double evidence_ = 0;
};

}  // namespace spillway::adaptive
