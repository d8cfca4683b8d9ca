#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/harness/workloads/workloads.hpp>

namespace spillway {

// Hands a set number of events to a sink in batches. It ignores any beyond that number, so that a
// generator can finish the time unit that it is in.
class Emitter {
 public:
  static constexpr std::size_t kBatchEvents = 4096;

  Emitter(std::uint64_t events, const EventSink& sink) : missing_(events), sink_(&sink) {}

  [[nodiscard]] bool wants_more() const { return missing_ > 0; }

  void emit(std::uint64_t time, Side side, std::uint64_t key) {
    if (!wants_more()) return;
    batch_.push_back({static_cast<Time>(time), key, side});
    if (--missing_ > 0 && batch_.size() < kBatchEvents) return;
    (*sink_)(batch_);
    batch_.clear();
  }

 private:
  std::uint64_t missing_;
  const EventSink* sink_;
  std::vector<GeneratedEvent> batch_;
};

}  // namespace spillway
