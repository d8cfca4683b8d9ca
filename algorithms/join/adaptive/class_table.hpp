// How much more or less than expected the tuples of each class make, by age. It is believed only while it has
// predicted results better than one class for all would, so a column of noise does no harm.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <spillway/algorithms/join/adaptive/life_table.hpp>
#include <spillway/algorithms/join/adaptive/ways.hpp>
#include <spillway/core/join/model.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

class ClassTable {
 public:
  using Tag = std::uint16_t;
  static constexpr std::size_t kColumns = 8;
  static constexpr std::size_t kBinsPerColumn = kBins / kColumns;
  using ByColumn = std::array<float, kColumns>;

  // Zero is for tuples without a class.
  static Tag tag_of(std::uint64_t class_hash, Side side) {
    if (class_hash == 0) return 0;
    return static_cast<Tag>(mix(class_hash + static_cast<std::uint64_t>(side)) | 1U);
  }

  // Classes share rows by their tags, so more rows begin as parts of the old ones.
  void resize(std::size_t bytes) {
    const auto before = static_cast<float>(rows_.size());
    if (rows_.empty()) rows_.resize(1);
    resize_buckets(rows_, bytes);
    for (Counts& row : rows_) row.fade(before / static_cast<float>(rows_.size()));
  }

  [[nodiscard]] bool is_empty() const { return rows_.empty(); }
  [[nodiscard]] bool helps() const { return evidence_ > kEnoughEvidence; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(rows_); }

  [[nodiscard]] ByColumn factors(Tag tag) const { return rows_[row_of(tag)].factors(); }

  // Only the wait for a first result is evidence, since a clump of results would seem to foretell itself.
  void add_expected(Tag tag, Side side, const ByColumn& results, bool has_matched) {
    const ByColumn by_class = factors(tag);
    const ByColumn by_side = all_[side].factors();
    for (std::size_t column = 0; column < kColumns; ++column) {
      if (!has_matched) evidence_ -= (by_class[column] - by_side[column]) * results[column];
      rows_[row_of(tag)].expected[column] += results[column];
      all_[side].expected[column] += results[column];
    }
  }

  void add_result(Tag tag, Side side, std::size_t bin, bool has_matched) {
    const std::size_t column = bin / kBinsPerColumn;
    if (!has_matched) evidence_ += std::log(factors(tag)[column] / all_[side].factors()[column]);
    rows_[row_of(tag)].results[column] += 1;
    all_[side].results[column] += 1;
  }

  void fade(float factor) {
    // However well it once did, it is soon left out when it stops.
    evidence_ = std::min(evidence_ * factor, 4 * kEnoughEvidence);
    for (Counts& row : rows_) row.fade(factor);
    for (Counts& side : all_.values) side.fade(factor);
  }

  void serialize(StateArchive& archive) { archive(rows_, all_, evidence_); }

 private:
  static constexpr float kPriorResults = 32;
  static constexpr double kEnoughEvidence = 20;  // in natural logarithms of the likelihood

  struct Counts {
    ByColumn results{};
    ByColumn expected{};

    // Each age's is drawn towards that of all ages, and that towards one.
    [[nodiscard]] ByColumn factors() const {
      const float whole = std::accumulate(results.begin(), results.end(), kPriorResults) /
                          std::accumulate(expected.begin(), expected.end(), kPriorResults);
      ByColumn by_age{};
      for (std::size_t column = 0; column < kColumns; ++column)
        by_age[column] =
            whole * (results[column] + kPriorResults) / (whole * expected[column] + kPriorResults);
      return by_age;
    }

    void fade(float factor) {
      constexpr float kTiny = 1e-9F;
      for (float& count : results) count = count * factor + kTiny;
      for (float& count : expected) count = count * factor + kTiny;
    }
  };

  [[nodiscard]] std::size_t row_of(Tag tag) const { return tag * rows_.size() >> 16U; }

  std::vector<Counts> rows_;
  PerSide<Counts> all_;  // what the classes must beat, since any of them would mend a fault that all share
  double evidence_ = 0;
};

}  // namespace spillway::adaptive
