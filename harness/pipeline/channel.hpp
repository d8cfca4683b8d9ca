#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <boost/lockfree/spsc_queue.hpp>

#include <spillway/harness/pipeline/layout.hpp>

namespace spillway {

// Two lines, since CPUs fetch them in pairs.
inline constexpr std::size_t kCacheAlignment = 128;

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
  explicit Channel(std::size_t depth = kBatchesPerChannel) : sent_(depth), returned_(depth), batches_(depth) {
    spare_.reserve(depth);
    for (Batch<Event>& batch : batches_) spare_.push_back(&batch);
  }

  // The sender's end. It reuses the batch that came back last, so a deep channel stays in cache while it is
  // nearly empty.
  bool has_spare() {
    collect();
    return !spare_.empty();
  }
  // Requires has_spare().
  Batch<Event>* take_spare() {
    Batch<Event>* batch = spare_.back();
    spare_.pop_back();
    return batch;
  }
  // Those that were taken and have not come back.
  std::size_t batches_out() {
    collect();
    return batches_last_seen_out();
  }
  // The same without looking again, so it touches nothing that the receiver writes.
  [[nodiscard]] std::size_t batches_last_seen_out() const { return batches_.size() - spare_.size(); }
  void send(Batch<Event>* batch) { sent_.push(batch); }

  // The receiver's end. Null while nothing waits.
  Batch<Event>* receive() {
    Batch<Event>* batch = nullptr;
    sent_.pop(batch);
    return batch;
  }
  [[nodiscard]] std::size_t batches_waiting() const { return sent_.read_available(); }
  void give_back(Batch<Event>* batch) { returned_.push(batch); }

 private:
  using Queue = boost::lockfree::spsc_queue<Batch<Event>*>;

  void collect() {
    returned_.consume_all([&](Batch<Event>* batch) { spare_.push_back(batch); });
  }

  alignas(kCacheAlignment) Queue sent_;
  alignas(kCacheAlignment) Queue returned_;
  alignas(kCacheAlignment) std::vector<Batch<Event>*> spare_;
  std::vector<Batch<Event>> batches_;
};

}  // namespace spillway
