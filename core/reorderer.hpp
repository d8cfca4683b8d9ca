// Puts a stream in time order, holding back no more of it than its lateness asks.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/core/support/wide.hpp>

namespace spillway {

// `release` is called with each item that nothing can overtake any more, in time order, and among equal times
// in order of arrival. Times are wide so that any 64-bit time and lateness fit, in any unit.
template <std::movable Item>
class Reorderer {
 public:
  // Requires lateness >= 0.
  explicit Reorderer(Int128 lateness = 0) : lateness_(lateness) {}

  // Returns false, and drops the item, if it is more than the lateness behind the latest time.
  template <std::invocable<Item> Release>
  bool push(Int128 time, Item item, Release&& release) {
    if (time < watermark_) return false;
    waiting_.push_back({time, arrivals_++, std::move(item)});
    std::push_heap(waiting_.begin(), waiting_.end());
    return advance(time, release);
  }

  // The same for a time that comes with no item.
  template <std::invocable<Item> Release>
  bool advance(Int128 time, Release&& release) {
    if (time < watermark_) return false;
    watermark_ = std::max(watermark_, time - lateness_);
    while (!waiting_.empty() && waiting_.front().time <= watermark_) release_first(release);
    return true;
  }

  // At the end of the stream.
  template <std::invocable<Item> Release>
  void flush(Release&& release) {
    while (!waiting_.empty()) release_first(release);
  }

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }
  [[nodiscard]] Int128 lateness() const { return lateness_; }
  // Anything before this is late.
  [[nodiscard]] Int128 watermark() const { return watermark_; }

  void serialize(StateArchive& archive) { archive(lateness_, watermark_, arrivals_, waiting_); }

 private:
  struct Waiting {
    Int128 time;
    std::uint64_t arrival;
    Item item;

    // The heap's top is the earliest.
    bool operator<(const Waiting& other) const {
      return std::tie(time, arrival) > std::tie(other.time, other.arrival);
    }
  };

  template <class Release>
  [[gnu::noinline]] void release_first(Release& release) {
    std::pop_heap(waiting_.begin(), waiting_.end());
    Item first = std::move(waiting_.back().item);
    waiting_.pop_back();
    release(std::move(first));
  }

  Int128 lateness_;
  Int128 watermark_ = -(Int128{1} << 126U);
  std::uint64_t arrivals_ = 0;
  std::vector<Waiting> waiting_;
};

}  // namespace spillway
