#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/support/state_archive.hpp>

namespace spillway {

struct WeightedValue {
  double value = 0;
  double weight = 1;

  bool operator<(const WeightedValue& other) const {
    return value != other.value ? value < other.value : weight < other.weight;
  }
};

// Weighted values in rising order. They lie in blocks that know their sums, so that a sliding window can add,
// remove and search without going through them all. Nothing is ever subtracted.
class RankedValues {
 public:
  struct Sums {
    std::uint64_t count = 0;
    double weight = 0;
    double doubt = 0;  // of w(w - 1), the variance of each draw

    Sums operator+(const Sums& other) const {
      return {count + other.count, weight + other.weight, doubt + other.doubt};
    }
  };

  struct Rank {
    double value = 0;
    Sums up_to;  // with that value's own entry
  };

  RankedValues() = default;
  explicit RankedValues(std::vector<WeightedValue> values) {
    if (values.empty()) return;
    std::sort(values.begin(), values.end());
    blocks_.push_back({std::move(values)});
  }

  void insert(const WeightedValue& entry) {
    if (blocks_.empty()) return blocks_.push_back({{entry}});
    const auto block = block_of(entry);
    std::vector<WeightedValue>& entries = block->entries;
    entries.insert(std::lower_bound(entries.begin(), entries.end(), entry), entry);
    if (entries.size() < 2 * kBlock) return;
    Block upper{{entries.begin() + kBlock, entries.end()}};
    entries.resize(kBlock);
    blocks_.insert(block + 1, std::move(upper));
  }

  // Requires that it is there.
  void erase(const WeightedValue& entry) {
    const auto block = block_of(entry);
    std::vector<WeightedValue>& entries = block->entries;
    entries.erase(std::lower_bound(entries.begin(), entries.end(), entry));
    if (4 * entries.size() < entries.capacity()) entries.shrink_to_fit();
    if (entries.empty()) blocks_.erase(block);
  }

  // Comes after any change, and before first_to_reach().
  Sums total() {
    Sums all;
    for (Block& block : blocks_) {
      if (block.sums.count == 0) {
        for (const WeightedValue& entry : block.entries) block.sums = block.sums + sums_of(entry);
      }
      all = all + block.sums;
    }
    return all;
  }

  // The least value whose cumulative weight reaches this one, or else the greatest. Requires one.
  [[nodiscard]] Rank first_to_reach(double weight) const {
    Rank rank;
    auto block = blocks_.begin();
    for (; block + 1 != blocks_.end() && rank.up_to.weight + block->sums.weight < weight; ++block)
      rank.up_to = rank.up_to + block->sums;
    for (const WeightedValue& entry : block->entries) {
      rank = {entry.value, rank.up_to + sums_of(entry)};
      if (rank.up_to.weight >= weight) break;
    }
    return rank;
  }

  void serialize(StateArchive& archive) { archive(blocks_); }

 private:
  static constexpr std::size_t kBlock = 256;

  struct Block {
    std::vector<WeightedValue> entries;
    Sums sums{};  // empty while they are out of date

    void serialize(StateArchive& archive) { archive(entries, sums); }
  };

  static Sums sums_of(const WeightedValue& entry) {
    return {1, entry.weight, entry.weight * (entry.weight - 1)};
  }

  // The one to change.
  std::vector<Block>::iterator block_of(const WeightedValue& entry) {
    const auto block = std::partition_point(blocks_.begin(), blocks_.end() - 1,
                                            [&](const Block& other) { return other.entries.back() < entry; });
    block->sums = {};
    return block;
  }

  std::vector<Block> blocks_;
};

}  // namespace spillway
