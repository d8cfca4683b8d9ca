#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <spillway/harness/trace/event.hpp>

namespace spillway {

// Merges inputs whose events each come in time order. Among equal times, an earlier input's go first.
class InputMerger {
 public:
  explicit InputMerger(std::size_t inputs) : queues_(inputs) {}

  // It keeps the event's batch alive.
  void add(std::size_t input, const RowEvent& event) {
    Queue& queue = queues_[input];
    if (queue.batches.empty() || queue.batches.back().get() != event.batch)
      queue.batches.push_back(event.batch->shared_from_this());
    queue.events.push_back(event);
  }

  // No event of that input will be before this time. With none, nothing waits for it.
  void set_watermark(std::size_t input, std::optional<Time> watermark) {
    queues_[input].watermark = watermark;
  }

  [[nodiscard]] bool has_events(std::size_t input) const { return !queues_[input].events.empty(); }

  [[nodiscard]] std::size_t size() const {
    std::size_t events = 0;
    for (const Queue& queue : queues_) events += queue.events.size() - queue.next;
    return events;
  }

  // Calls `take` with each event that no other can come before.
  template <class Take>
  void release(Take take) {
    for (Queue* first = earliest(); first != nullptr && first->next < first->events.size();
         first = earliest()) {
      take(first->events[first->next++]);
      if (first->next < first->events.size()) continue;
      first->events.clear();
      first->batches.clear();
      first->next = 0;
    }
  }

  template <class Change>
  void change_each(Change change) {
    for (Queue& queue : queues_) {
      for (RowEvent& event : queue.events) change(event);
    }
  }

 private:
  struct Queue {
    std::vector<RowEvent> events;
    std::size_t next = 0;
    std::vector<std::shared_ptr<const ColumnBatch>> batches;
    std::optional<Time> watermark = kEarliest;
  };

  Queue* earliest() {
    Queue* first = nullptr;
    Time least = 0;
    for (Queue& queue : queues_) {
      const bool has_event = queue.next < queue.events.size();
      if (!has_event && !queue.watermark) continue;
      const Time time = has_event ? queue.events[queue.next].time : queue.watermark.value_or(0);
      const bool is_first = first == nullptr || time < least;
      least = is_first ? time : least;
      first = is_first ? &queue : first;
    }
    return first;
  }

  std::vector<Queue> queues_;
};

}  // namespace spillway
