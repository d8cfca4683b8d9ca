#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <spillway/harness/pipeline/channel_matrix.hpp>
#include <spillway/harness/pipeline/phase_measures.hpp>
#include <spillway/harness/pipeline/pinned_threads.hpp>
#include <spillway/harness/pipeline/stream.hpp>

namespace spillway {

// Sorts its blocks of the stream into one batch per worker, and sends them.
template <EventStream Stream>
class Source {
  using Event = typename Stream::Event;

 public:
  Source(const Stream& stream, ChannelMatrix<Event>& matrix, const PinnedThreads& threads, std::size_t index)
      : stream_(stream), matrix_(matrix), threads_(threads), index_(index), outboxes_(matrix.workers()) {}

  void play(const Schedule& schedule, PhaseMeasures& measures, ThreadProfile& profile) {
    const std::uint64_t block = matrix_.block_size();
    for (std::uint64_t begin = schedule.begin() + index_ * block; begin < schedule.end();
         begin += matrix_.sources() * block) {
      const std::uint64_t end = std::min(begin + block, schedule.end());
      if (schedule.is_paced()) {
        route_when_due(begin, end, schedule, measures);
      } else {
        route<false>(begin, end);
      }
      for (std::size_t worker = 0; worker < outboxes_.size(); ++worker) send(worker, /*ends_turn=*/true);
      profile_.events += end - begin;
    }
    profile = std::exchange(profile_, {});
  }

 private:
  // The size is kept here until the batch leaves, so that filling it reads nothing that a worker has touched.
  struct Outbox {
    Batch<Event>* batch = nullptr;
    std::size_t size = 0;
  };

  void route_when_due(std::uint64_t next, std::uint64_t end, const Schedule& schedule,
                      PhaseMeasures& measures) {
    while (next < end) {
      std::int64_t now = 0;
      threads_.wait_until(
          [&] {
            send_unfilled();
            now = now_ns();
            return schedule.due_ns(next) <= now;
          },
          profile_.starved_ns);
      const std::uint64_t due = schedule.due_by(now, next + 1, end);
      measures.late_at_source += schedule.due_by(now - kLateNs, next, due) - next;
      route<true>(next, due);
      next = due;
    }
  }

  template <bool IsPaced>
  void route(std::uint64_t position, std::uint64_t end) {
    const std::size_t lap_size = stream_.lap_size();
    std::uint64_t lap = position / lap_size;
    for (std::size_t index = position % lap_size; position < end; ++position) {
      const Event event = stream_.event(index);
      const std::size_t worker = stream_.worker_of(event);
      Outbox& outbox = opened(worker);
      if (!IsPaced || end - position > kClaimedAhead) claim_ahead(outbox.batch->events, outbox.size);
      outbox.batch->events[outbox.size] = stream_.in_lap(event, lap);
      if constexpr (IsPaced) outbox.batch->positions[outbox.size] = position;
      if (++outbox.size == kBatchEvents) send(worker, /*ends_turn=*/false);
      if (++index == lap_size) {
        index = 0;
        ++lap;
      }
    }
  }

  static constexpr std::size_t kClaimedAhead = 64;

  // The worker's core read these lines last. Stores would ask for them back only a few at a time.
  static void claim_ahead(const std::array<Event, kBatchEvents>& events, std::size_t at) {
    const Event* ahead = &events[std::min(at + kClaimedAhead, kBatchEvents - 1)];
#if defined(__x86_64__)
    asm("prefetchw %0" : : "m"(*ahead));
#else
    __builtin_prefetch(ahead, 1);
#endif
  }

  // An idle source holds nothing back, unless the worker has a batch in hand and another waiting. Each batch
  // takes time to cross, so more small ones would only queue up; this one goes on filling.
  static constexpr std::size_t kMaxUnfilledOut = 2;

  void send_unfilled() {
    for (std::size_t worker = 0; worker < outboxes_.size(); ++worker) {
      if (outboxes_[worker].size > 0 && matrix_.channel(index_, worker).batches_out() < kMaxUnfilledOut)
        send(worker, /*ends_turn=*/false);
    }
  }

  void send(std::size_t worker, bool ends_turn) {
    Outbox& outbox = opened(worker);
    outbox.batch->size = outbox.size;
    outbox.batch->ends_turn = ends_turn;
    matrix_.channel(index_, worker).send(outbox.batch);
    outbox = {};
  }

  Outbox& opened(std::size_t worker) {
    Outbox& outbox = outboxes_[worker];
    if (outbox.batch == nullptr) [[unlikely]] {
      Channel<Event>& channel = matrix_.channel(index_, worker);
      threads_.wait_until([&] { return channel.has_spare(); }, profile_.blocked_ns);
      profile_.queue_depth.sample(channel.batches_last_seen_out());
      outbox.batch = channel.take_spare();
    }
    return outbox;
  }

  const Stream& stream_;
  ChannelMatrix<Event>& matrix_;
  const PinnedThreads& threads_;
  std::size_t index_;
  std::vector<Outbox> outboxes_;
  ThreadProfile profile_;  // of the phase being played
};

}  // namespace spillway
