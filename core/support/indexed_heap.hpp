#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// A min-heap of small whole-number ids, any of which can be removed or ranked anew.
template <class Rank>
class IndexedHeap {
 public:
  struct Entry {
    Rank rank;
    std::uint32_t id;
  };

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const Entry& top() const { return entries_.front(); }
  [[nodiscard]] bool contains(std::uint32_t id) const {
    return id < positions_.size() && positions_[id] < size_ && entries_[positions_[id]].id == id;
  }
  [[nodiscard]] const Rank& rank(std::uint32_t id) const { return entries_[positions_[id]].rank; }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(entries_, positions_); }

  // For the ids below this.
  void reserve(std::size_t ids) {
    entries_.reserve(ids);
    positions_.reserve(ids);
  }

  void push(std::uint32_t id, const Rank& rank) {
    grown_to(positions_, id);
    grown_to(entries_, size_);
    rise(size_++, {rank, id});
  }

  void update(std::uint32_t id, const Rank& rank) { rise(sink_hole(positions_[id]), {rank, id}); }

  // The same for a rank that has not risen, and quicker.
  void lower(std::uint32_t id, const Rank& rank) { rise(positions_[id], {rank, id}); }

  void erase(std::uint32_t id) {
    const Entry last = entries_[--size_];
    if (last.id != id) rise(sink_hole(positions_[id]), last);
  }

  // Gives every id the rank that `rank_of` now returns for it.
  template <class RankOf>
  void rerank(RankOf rank_of) {
    for (std::size_t at = 0; at < size_; ++at) rise(at, {rank_of(entries_[at].id), entries_[at].id});
  }

  void serialize(StateArchive& archive) { archive(entries_, positions_, size_); }

 private:
  void place(std::size_t at, const Entry& entry) {
    entries_[at] = entry;
    positions_[entry.id] = static_cast<std::uint32_t>(at);
  }

  // Going all the way down and then back up needs no branch that depends on the ranks in between.
  std::size_t sink_hole(std::size_t at) {
    const std::size_t size = size_;
    for (std::size_t child = 2 * at + 1; child < size; child = 2 * at + 1) {
      const std::size_t sibling = std::min(child + 1, size - 1);
      child += static_cast<std::size_t>(entries_[sibling].rank < entries_[child].rank);
      place(at, entries_[child]);
      at = child;
    }
    return at;
  }

  void rise(std::size_t at, const Entry entry) {
    for (; at > 0 && entry.rank < entries_[(at - 1) / 2].rank; at = (at - 1) / 2)
      place(at, entries_[(at - 1) / 2]);
    place(at, entry);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> positions_;
  std::size_t size_ = 0;
};

}  // namespace spillway
