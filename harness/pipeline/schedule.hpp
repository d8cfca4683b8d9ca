#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

namespace spillway {

inline constexpr double kNanosecondsPerSecond = 1e9;

inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A stretch of the stream that is measured by itself. It starts when the one before has drained.
struct Phase {
  std::uint64_t events = 0;
  std::optional<double> rate{};  // events per second in an open loop; without it, as fast as they are taken
};

// When each event of a running phase is due. An event's position counts from the stream's start, through
// all laps. Due times never depend on how the run goes, so a stall cannot hide the events that it delays.
class Schedule {
 public:
  Schedule(const Phase& phase, std::uint64_t begin, std::int64_t start_ns)
      : begin_(begin),
        events_(phase.events),
        start_ns_(start_ns),
        gap_ns_(phase.rate ? kNanosecondsPerSecond / *phase.rate : 0) {}

  [[nodiscard]] std::uint64_t begin() const { return begin_; }
  [[nodiscard]] std::uint64_t end() const { return begin_ + events_; }
  [[nodiscard]] std::int64_t start_ns() const { return start_ns_; }
  [[nodiscard]] bool is_paced() const { return gap_ns_ > 0; }

  [[nodiscard]] std::int64_t due_ns(std::uint64_t position) const {
    return start_ns_ + static_cast<std::int64_t>(static_cast<double>(position - begin_) * gap_ns_);
  }

  // The first position that is not yet due at that time.
  [[nodiscard]] std::uint64_t due_by(std::int64_t time_ns) const {
    if (!is_paced()) return end();
    const double due = static_cast<double>(time_ns - start_ns_) / gap_ns_ + 1;
    return begin_ + static_cast<std::uint64_t>(std::clamp(due, 0.0, static_cast<double>(events_)));
  }

 private:
  std::uint64_t begin_;
  std::uint64_t events_;
  std::int64_t start_ns_;
  double gap_ns_;
};

}  // namespace spillway
