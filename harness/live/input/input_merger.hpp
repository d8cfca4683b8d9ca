#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <spillway/harness/live/rows/waiting_events.hpp>

namespace spillway {

// Merges inputs whose events each come in time order. Among equal times, an earlier input's go first.
class InputMerger {
 public:
  // The store must outlive it.
  InputMerger(std::size_t inputs, WaitingEvents& store) : queues_(inputs), store_(store) {}

  // It keeps the event's batch alive.
  void add(const RowEvent& event) {
    Queue& queue = queues_[event.source];
    if (queue.batches.empty() || queue.batches.back().get() != event.batch)
      queue.batches.push_back(event.batch->shared_from_this());
    queue.events.push_back(event);
  }

  // For an event that stays in the store meanwhile, since there may be very many. None from add() may be
  // before it.
  void add_stored(const RowEvent& event, WaitingEvents::Id id) {
    queues_[event.source].stored.push_back({event.time, event.waiting_bytes, id});
  }

  // No event of that input will be before this time. With none, nothing waits for it.
  void set_watermark(std::size_t input, std::optional<Time> watermark) {
    queues_[input].watermark = watermark;
  }

  [[nodiscard]] bool has_events(std::size_t input) const { return queues_[input].size() > 0; }

  [[nodiscard]] std::size_t size() const {
    std::size_t events = 0;
    for (const Queue& queue : queues_) events += queue.size();
    return events;
  }

  // Calls `take` with each event that no other can come before.
  template <class Take>
  void release(Take take) {
    while (Queue* first = earliest()) {
      if (!first->stored.empty()) {
        const Stored stored = first->stored.front();
        first->stored.pop_front();
        RowEvent event = store_.take(stored.id);
        event.time = stored.time;
        event.waiting_bytes = stored.waiting_bytes;
        take(event);
      } else {
        take(first->events[first->next++]);
        if (first->next == first->events.size()) first->clear_events();
      }
    }
  }

  template <class TimeOf>
  void change_times(TimeOf time_of) {
    for (Queue& queue : queues_) {
      for (Stored& stored : queue.stored) stored.time = time_of(store_.peek(stored.id));
      for (RowEvent& event : queue.events) event.time = time_of(event);
    }
  }

  // It moves its events to the store, which must be saved after it.
  void serialize(StateArchive& archive) {
    for (Queue& queue : queues_) {
      for (const RowEvent& event : std::span(queue.events).subspan(queue.next))
        add_stored(event, store_.put(event));
      queue.clear_events();
      archive(queue.stored);
    }
  }

 private:
  struct Stored {
    Time time;
    std::size_t waiting_bytes;
    WaitingEvents::Id id;
  };

  struct Queue {
    std::deque<Stored> stored;
    std::vector<RowEvent> events;
    std::size_t next = 0;
    std::vector<std::shared_ptr<const ColumnBatch>> batches;
    std::optional<Time> watermark = kEarliest;

    [[nodiscard]] std::size_t size() const { return stored.size() + events.size() - next; }

    void clear_events() {
      events.clear();
      batches.clear();
      next = 0;
    }
  };

  // Null if the one that is furthest behind has no event.
  Queue* earliest() {
    Queue* first = nullptr;
    Time least = 0;
    for (Queue& queue : queues_) {
      const bool has_event = !queue.events.empty();
      if (!has_event && queue.stored.empty() && !queue.watermark) continue;
      const Time time = !queue.stored.empty() ? queue.stored.front().time
                        : has_event           ? queue.events[queue.next].time
                                              : queue.watermark.value_or(0);
      const bool is_first = first == nullptr || time < least;
      least = is_first ? time : least;
      first = is_first ? &queue : first;
    }
    return first != nullptr && first->events.empty() && first->stored.empty() ? nullptr : first;
  }

  std::vector<Queue> queues_;
  WaitingEvents& store_;
};

}  // namespace spillway
