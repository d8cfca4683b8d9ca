#pragma once

#include <bit>
#include <cstdint>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/harness/live/watch/metrics.hpp>
#include <spillway/harness/trace/event.hpp>

namespace spillway {

// Takes a stream's events in time order, on one axis.
class LiveOperator {
 public:
  virtual ~LiveOperator() = default;

  virtual void take(const RowEvent& event) = 0;
  // No more events may come for a while, so whatever is decided must be written.
  virtual void pause() = 0;
  // `is_whole` unless bad input or a cancellation cut the stream short.
  virtual void finish(bool is_whole) = 0;
  // After pause().
  virtual void serialize(StateArchive& archive) = 0;
  virtual void measure(Metrics& metrics) const = 0;

  // Whatever it decides meanwhile was written by the operator that it replaces.
  bool is_catching_up = false;
  // Of its decisions, to tell whether the two agree: those in a fixed order, and the sum of any others.
  std::uint64_t digest = 0;
  std::uint64_t answer_digest = 0;

 protected:
  void record(std::uint64_t decision) {
    digest = (std::rotl(digest, 29) + decision + 1) * 0x9E37'79B9'7F4A'7C15;
  }
};

}  // namespace spillway
