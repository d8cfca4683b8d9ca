#pragma once

#include <cstddef>
#include <cstdint>

#include <spillway/harness/pipeline/crew.hpp>
#include <spillway/harness/pipeline/schedule.hpp>
#include <spillway/harness/pipeline/switchboard.hpp>
#include <spillway/harness/pipeline/thread_profile.hpp>

namespace spillway {

// Gives one worker the batches that the sources send it.
template <class Event>
class QueueFeed {
 public:
  QueueFeed(Switchboard<Event>& board, const Crew& crew, std::size_t worker)
      : board_(board), crew_(crew), worker_(worker) {
    board.connect(worker);
  }

  template <class Consume>
  void play(const Schedule& schedule, ThreadProfile& profile, Consume consume) {
    std::size_t source = 0;
    for (std::uint64_t block = schedule.begin(); block < schedule.end(); block += board_.block_size()) {
      Channel<Event>& channel = board_.channel(source, worker_);
      for (bool has_turn = true; has_turn;) {
        Batch<Event>* batch = nullptr;
        crew_.wait_until(
            [&] {
              batch = channel.receive();
              return batch != nullptr;
            },
            profile.starved_ns);
        profile.queue_depth.sample(channel.batches_waiting());
        consume(*batch);
        has_turn = !batch->ends_turn;
        channel.give_back(batch);
        crew_.check();
      }
      source = (source + 1) % board_.sources();
    }
  }

 private:
  Switchboard<Event>& board_;
  const Crew& crew_;
  std::size_t worker_;
};

}  // namespace spillway
