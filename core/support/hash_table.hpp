#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/flat_array.hpp>
#include <spillway/core/support/salt.hpp>
#include <spillway/core/support/state_archive.hpp>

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

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&cells_[salt_(tag_of(hash)) & mask_]); }

  [[nodiscard]] bool has_room_for(std::size_t new_keys) const {
    return (size_ + new_keys) * 2 <= cells_.size();
  }
  void reserve(std::size_t new_keys) {
    while (!has_room_for(new_keys)) double_in_place();
  }

  // As operator[] for the hash of each item, for which there must be room. Their cells are fetched together,
  // and whether one is new takes no branch.
  template <class Item>
  void locate_all(std::span<const Item> items, std::uint64_t Item::*hash, Value** found) {
    Cell* const cells = &cells_[0];
    const std::size_t mask = mask_;
    const Salt salt = salt_;
    for (std::size_t item = 0; item < items.size(); ++item) {
      Cell* const home = cells + (salt(tag_of(items[item].*hash)) & mask);
      __builtin_prefetch(home);
      prefetch_ahead<1>(*home);
      found[item] = &home->value;
    }
    std::size_t added = 0;
    for (std::size_t item = 0; item < items.size(); ++item) {
      const std::uint64_t tag = tag_of(items[item].*hash);
      Cell* cell = cell_of(found[item]);
      while (std::min(cell->tag, cell->tag ^ tag) != 0) cell = cell == cells + mask ? cells : cell + 1;
      added += std::exchange(cell->tag, tag) == kFree ? 1U : 0U;
      found[item] = &cell->value;
    }
    size_ += added;
  }

  // A hash that finds this value, which must be in a table.
  static std::uint64_t hash_of(Value& value) { return cell_of(&value)->tag; }

  template <class Visit>
  void for_each(Visit visit) {
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      if (cells_[at].tag != kFree) visit(cells_[at].value);
    }
  }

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

  // Over the last sixteenth of the keys before it doubles, this rises to what it will then take. A budget
  // thus has the room ready.
  [[nodiscard]] std::size_t bytes_with_growth() const {
    const std::size_t start = cells_.size() / 2 - cells_.size() / 32;
    return bytes() + (std::max(size_, start) - start) * 32 * sizeof(Cell);
  }

  void serialize(StateArchive& archive) { archive(cells_, mask_, size_, salt_); }

 private:
  static constexpr std::uint64_t kFree = 0;
  static constexpr std::size_t kFirstCapacity = 16;

  struct Cell {
    Value value{};
    std::uint64_t tag = kFree;
  };

  static Cell* cell_of(Value* value) {
    static_assert(std::is_standard_layout_v<Cell>);
    return reinterpret_cast<Cell*>(value);
  }

  static std::uint64_t tag_of(std::uint64_t hash) { return hash == kFree ? ~kFree : hash; }

  [[nodiscard]] std::size_t position(std::uint64_t hash) const {
    const std::uint64_t tag = tag_of(hash);
    std::size_t at = salt_(tag) & mask_;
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
  Salt salt_;
};

}  // namespace spillway
