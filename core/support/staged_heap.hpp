#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <spillway/core/support/indexed_heap.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// An IndexedHeap whose lowest few entries stand apart, in order. Most of what a policy admits ranks low and
// soon goes again, and here that costs a step or two rather than two trips through the whole heap.
template <class Rank>
class StagedHeap {
 public:
  using Entry = typename IndexedHeap<Rank>::Entry;

  // `ceiling` is above every rank, and is the top of an empty heap.
  explicit StagedHeap(const Rank& ceiling) { stage_[0] = {ceiling, 0}; }

  [[nodiscard]] bool empty() const { return staged_ == 0; }
  [[nodiscard]] const Entry& top() const { return stage_[staged_]; }
  [[nodiscard]] std::size_t bytes() const { return rest_.bytes(); }

  void push(std::uint32_t id, const Rank& rank) {
    if (staged_ == kMaxStaged) [[unlikely]]
      unstage(kMaxStaged / 2);
    if (!rest_.empty() && rest_.top().rank < rank) return push_to_rest(id, rank);
    Entry* at = &stage_[++staged_];
    for (; at[-1].rank < rank; --at) *at = at[-1];
    *at = {rank, id};
  }

  void erase(std::uint32_t id) {
    if (id != top().id) return erase_within(id);
    if (--staged_ == 0) [[unlikely]]
      restage();
  }

  // Gives every id the rank that `rank_of` now returns for it.
  template <class RankOf>
  [[gnu::noinline]] void rerank(RankOf rank_of) {
    unstage(staged_);
    rest_.rerank(rank_of);
    restage();
  }

  void serialize(StateArchive& archive) { archive(staged_, rest_, stage_); }

 private:
  static constexpr std::size_t kMaxStaged = 32;

  [[gnu::noinline]] void push_to_rest(std::uint32_t id, const Rank rank) { rest_.push(id, rank); }

  [[gnu::noinline]] void erase_within(std::uint32_t id) {
    if (rest_.contains(id)) return rest_.erase(id);
    Entry moved = stage_[staged_--];
    for (Entry* at = &stage_[staged_]; moved.id != id; --at) std::swap(moved, *at);
  }

  [[gnu::noinline]] void unstage(std::size_t highest) {
    for (std::size_t at = 1; at <= highest; ++at) rest_.push(stage_[at].id, stage_[at].rank);
    staged_ -= highest;
    for (std::size_t at = 1; at <= staged_; ++at) stage_[at] = stage_[at + highest];
  }

  [[gnu::noinline]] void restage() {
    if (rest_.empty()) return;
    stage_[++staged_] = rest_.top();
    rest_.erase(rest_.top().id);
  }

  std::size_t staged_ = 0;
  IndexedHeap<Rank> rest_;                     // none is below a staged one
  std::array<Entry, kMaxStaged + 1> stage_{};  // falling, from the ceiling
};

}  // namespace spillway
