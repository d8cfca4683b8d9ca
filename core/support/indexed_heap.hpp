#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/core/support/bytes.hpp>

namespace spillway {

// A min-heap of small whole-number ids, any of which can be removed or ranked anew.
template <class Rank>
class IndexedHeap {
 public:
  struct Entry {
    Rank rank;
    std::uint32_t id;
  };

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const Entry& top() const { return entries_.front(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(entries_, positions_); }

  void push(std::uint32_t id, const Rank& rank) {
    grown_to(positions_, id);
    entries_.push_back({rank, id});
    settle(entries_.size() - 1, {rank, id});
  }

  void update(std::uint32_t id, const Rank& rank) { settle(positions_[id], {rank, id}); }

  void erase(std::uint32_t id) {
    const Entry last = entries_.back();
    entries_.pop_back();
    if (last.id != id) settle(positions_[id], last);
  }

  // Gives every id the rank that `rank_of` now returns for it.
  template <class RankOf>
  void rerank(RankOf rank_of) {
    std::vector<Entry> old;
    old.reserve(entries_.capacity());
    old.swap(entries_);
    for (const Entry& entry : old) push(entry.id, rank_of(entry.id));
  }

 private:
  void place(std::size_t at, const Entry& entry) {
    entries_[at] = entry;
    positions_[entry.id] = static_cast<std::uint32_t>(at);
  }

  // Moves the hole at `at` up or down until `entry` fits in it.
  void settle(std::size_t at, const Entry entry) {
    while (at > 0 && entry.rank < entries_[(at - 1) / 2].rank) {
      place(at, entries_[(at - 1) / 2]);
      at = (at - 1) / 2;
    }
    const std::size_t size = entries_.size();
    for (std::size_t child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size) child += entries_[child + 1].rank < entries_[child].rank ? 1U : 0U;
      if (!(entries_[child].rank < entry.rank)) break;
      place(at, entries_[child]);
      at = child;
    }
    place(at, entry);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> positions_;
};

}  // namespace spillway
