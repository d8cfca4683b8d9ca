#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <spillway/core/join/held_sides.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/staged_heap.hpp>
#include <spillway/core/support/state_archive.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

// Orders one side's tuples by their key's count of partners, and then by age. A count only rises, so the one
// remembered is a lower bound, and is brought up to date only when it is the lowest of all. Hot keys then
// cost no work.
//
// Low counts are mostly ties, so a group that starts with one has its tuples in that count's queue. Other
// groups are in a heap, each ranked as its oldest tuple.
template <class Count>
class ProbRanks {
 public:
  struct Rank {
    Count partners;
    std::uint64_t oldest;

    // One wide comparison has no branch. Doubles from zero up are ordered as their bits are.
    [[nodiscard]] Uint128 packed() const {
      return Uint128{std::bit_cast<std::uint64_t>(partners)} << 64U | oldest;
    }
    bool operator<(const Rank& rival) const { return packed() < rival.packed(); }
  };

  ProbRanks() {
    for (std::uint32_t queue = 0; queue < kQueues; ++queue) links_[queue] = {queue, queue};
  }

  // No tuple ranks lower. With none, it is above every rank.
  [[nodiscard]] const Rank& floor() const { return floor_.rank; }
  [[nodiscard]] KeySlot key_of_floor() const { return floor_.id; }
  [[nodiscard]] std::size_t bytes() const { return heap_.bytes() + bytes_of(links_, queue_of_); }

  template <class Held>
  void admitted(Slot slot, Count partners, const Held& held) {
    const KeySlot key = held[slot].key;
    const bool is_first = held.group_of(slot).size == 1;
    const Rank rank{partners, held[slot].sequence};
    if (is_first) {
      grown_to(queue_of_, key) = partners <= Count{kQueues - 1} ? static_cast<Queue>(partners) : kInHeap;
      if (rank < floor_.rank) floor_ = {rank, key};
    }
    if (const Queue queue = queue_of_[key]; queue != kInHeap) {
      enqueue(slot, queue);
    } else if (is_first) {
      heap_.push(key, rank);
    }
  }

  // It must be its group's oldest.
  template <class Held>
  void leaving(Slot slot, const Held& held) {
    const KeySlot key = held[slot].key;
    if (const Queue queue = queue_of_[key]; queue != kInHeap) {
      dequeue(slot, queue);
    } else if (held.group_of(slot).size == 1) {
      heap_.erase(key);
    } else {
      return;
    }
    find_floor(held);
  }

  // Gives the floor's group its present rank.
  template <class Held>
  [[gnu::noinline]] void raise_floor(const Rank rank, Side side, const Held& held) {
    const KeySlot key = floor_.id;
    if (const Queue queue = std::exchange(queue_of_[key], kInHeap); queue != kInHeap) {
      for (Slot slot = held.group(key, side).oldest; slot != kNoSlot; slot = held[slot].in_group.newer)
        dequeue(slot, queue);
    } else {
      heap_.erase(key);
    }
    heap_.push(key, rank);
    find_floor(held);
  }

  // For when counts have fallen. Only whole counts have a queue above zero, and those never fall.
  template <class RankOf, class Held>
  void rerank(RankOf rank_of, const Held& held) {
    heap_.rerank(rank_of);
    find_floor(held);
  }

  void serialize(StateArchive& archive) { archive(floor_, occupied_, links_, queue_of_, heap_); }

 private:
  enum Queue : std::uint16_t { kInHeap = UINT16_MAX };
  static constexpr std::uint32_t kQueues = std::is_integral_v<Count> ? 64 : 1;
  static constexpr Rank kCeiling{std::numeric_limits<Count>::max(), UINT64_MAX};

  void enqueue(Slot slot, Queue queue) {
    const std::uint32_t own = kQueues + slot;
    const std::uint32_t last = links_[queue].older;
    grown_to(links_, own) = {last, queue};
    links_[last].newer = links_[queue].older = own;
    occupied_ |= std::uint64_t{1} << queue;
  }

  void dequeue(Slot slot, Queue queue) {
    const auto [older, newer] = links_[kQueues + slot];
    links_[older].newer = newer;
    links_[newer].older = older;
    occupied_ ^= static_cast<std::uint64_t>(older == newer) << queue;
  }

  template <class Held>
  void find_floor(const Held& held) {
    floor_ = heap_.top();
    if (occupied_ == 0) return;
    const auto queue = static_cast<std::uint32_t>(std::countr_zero(occupied_));
    const std::uint32_t front = links_[queue].newer;
    const HeldTuple& first = held[front - kQueues];
    if (const Rank rank{static_cast<Count>(queue), first.sequence}; rank < floor_.rank)
      floor_ = {rank, first.key};
    // A queue's tuples have waited long enough to have left the cache.
    if constexpr (requires { held.prefetch_statistics(first.key); }) held.prefetch_statistics(first.key);
    __builtin_prefetch(&held[std::max(links_[front].newer, kQueues) - kQueues]);
  }

  typename StagedHeap<Rank>::Entry floor_{kCeiling, kNoSlot};
  std::uint64_t occupied_ = 0;  // a bit for each queue
  // Each queue is a ring through its own place here, and the slots follow those.
  std::vector<Neighbours> links_ = std::vector<Neighbours>(kQueues);
  std::vector<Queue> queue_of_;  // by key
  StagedHeap<Rank> heap_{kCeiling};
};

}  // namespace spillway
