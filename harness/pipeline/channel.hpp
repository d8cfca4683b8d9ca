#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <boost/lockfree/spsc_queue.hpp>

namespace spillway {

// Two lines, since CPUs fetch them in pairs.
inline constexpr std::size_t kCacheAlignment = 128;
inline constexpr std::size_t kBatchEvents = 512;
inline constexpr std::size_t kBatchesPerChannel = 16;

template <class Event>
struct alignas(kCacheAlignment) Batch {
  static_assert(std::is_trivially_copyable_v<Event>, "batches are overwritten, never destroyed");

  std::size_t size = 0;
  bool ends_turn = false;  // the worker's next events come from the next source
  std::array<Event, kBatchEvents> events{};
  std::array<std::uint64_t, kBatchEvents> positions{};  // set only in a paced phase
};

// Carries batches from one thread to one other, and the used ones back, so that nothing is allocated. Both
// queues have room for every batch, so a push cannot fail.
template <class Event>
class Channel {
 public:
  Channel() {
    for (Batch<Event>& batch : batches_) spare_.push(&batch);
  }

  // The sender's end. Null while every batch is in use.
  Batch<Event>* take_spare() { return pop(spare_); }
  [[nodiscard]] bool has_spare() const { return spare_.read_available() > 0; }
  void send(Batch<Event>* batch) { sent_.push(batch); }

  // The receiver's end. Null while nothing waits.
  Batch<Event>* receive() { return pop(sent_); }
  void give_back(Batch<Event>* batch) { spare_.push(batch); }

 private:
  using Queue = boost::lockfree::spsc_queue<Batch<Event>*, boost::lockfree::capacity<kBatchesPerChannel>>;

  static Batch<Event>* pop(Queue& queue) {
    Batch<Event>* batch = nullptr;
    queue.pop(batch);
    return batch;
  }

  alignas(kCacheAlignment) Queue sent_;
  alignas(kCacheAlignment) Queue spare_;
  std::array<Batch<Event>, kBatchesPerChannel> batches_;
};

}  // namespace spillway
