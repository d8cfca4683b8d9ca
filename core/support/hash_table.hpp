#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/flat_array.hpp>

namespace spillway {

// A flat map from well-mixed 64-bit hashes to small values. The keys need no further hashing, and an
// embedding program needs no library for it.
template <class Value>
class HashTable {
 public:
  // The value of `hash`, made if it is new. The reference lasts until the next insertion.
  Value& operator[](std::uint64_t hash) {
    Cell& cell = cells_[position(hash)];
    if (cell.tag != kFree) [[likely]] {
      return cell.value;
    }
    return insert(hash);
  }

  // The value of `hash`, or a default one.
  [[nodiscard]] const Value& get(std::uint64_t hash) const { return cells_[position(hash)].value; }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&cells_[tag_of(hash) & mask_]); }

  // Lets `keep` change each value, and removes those for which it returns false.
  template <class Keep>
  void retain(Keep keep) {
    HashTable kept;
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      Cell& cell = cells_[at];
      if (cell.tag != kFree && keep(cell.value)) kept[cell.tag] = cell.value;
    }
    *this = std::move(kept);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const { return cells_.bytes(); }

 private:
  static constexpr std::uint64_t kFree = 0;
  static constexpr std::size_t kFirstCapacity = 16;

  struct Cell {
    std::uint64_t tag = kFree;
    Value value{};
  };

  static std::uint64_t tag_of(std::uint64_t hash) { return hash == kFree ? ~kFree : hash; }

  [[nodiscard]] std::size_t position(std::uint64_t hash) const {
    const std::uint64_t tag = tag_of(hash);
    std::size_t at = tag & mask_;
    while (cells_[at].tag != tag && cells_[at].tag != kFree) at = (at + 1) & mask_;
    return at;
  }

  [[gnu::noinline]] Value& insert(std::uint64_t hash) {
    if (++size_ * 2 > cells_.size()) double_in_place();
    Cell& cell = cells_[position(hash)];
    cell.tag = tag_of(hash);
    return cell.value;
  }

  // A run that had wrapped round may be put just past the old end, so that stretch is placed again too.
  void double_in_place() {
    const std::size_t old_size = cells_.size();
    cells_.lengthen(2 * old_size);
    mask_ = cells_.size() - 1;
    for (std::size_t at = 0; at < old_size || (at <= mask_ && cells_[at].tag != kFree); ++at) {
      const Cell cell = std::exchange(cells_[at], {});
      if (cell.tag != kFree) cells_[position(cell.tag)] = cell;
    }
  }

  FlatArray<Cell> cells_{kFirstCapacity};
  std::size_t mask_ = kFirstCapacity - 1;
  std::size_t size_ = 0;
};

}  // namespace spillway
