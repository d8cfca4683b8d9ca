#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

namespace spillway {

inline constexpr double kNanosecondsPerSecond = 1e9;

inline std::int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A stretch of the stream that is measured by itself. It starts when the one before has drained.
struct Phase {
  std::uint64_t events = 0;
  std::optional<double> rate{};  // events per second in an open loop; without it, as fast as they are taken
  std::span<const std::int64_t> arrivals_ns{};  // or each event's own time, from the phase's start
  // Each thread times the reference loop before all phases, and after this last one.
  bool has_reference = false;
};

// When each event of a running phase is due. An event's position counts from the stream's start, through
// all laps. Due times never depend on how the run goes, so a stall cannot hide the events that it delays.
class Schedule {
 public:
  Schedule(const Phase& phase, std::uint64_t begin, std::int64_t start_ns)
      : begin_(begin),
        events_(phase.events),
        start_ns_(start_ns),
        gap_ns_(phase.rate ? kNanosecondsPerSecond / *phase.rate : 0),
        arrivals_ns_(phase.arrivals_ns) {}

  [[nodiscard]] std::uint64_t begin() const { return begin_; }
  [[nodiscard]] std::uint64_t end() const { return begin_ + events_; }
  [[nodiscard]] std::int64_t start_ns() const { return start_ns_; }
  [[nodiscard]] bool is_paced() const { return gap_ns_ > 0 || !arrivals_ns_.empty(); }

  [[nodiscard]] std::int64_t due_ns(std::uint64_t position) const {
    if (!arrivals_ns_.empty()) return start_ns_ + arrivals_ns_[position - begin_];
    return start_ns_ + static_cast<std::int64_t>(static_cast<double>(position - begin_) * gap_ns_);
  }

  // The first position in [from, to) that is not yet due at that time, or `to`. It is mostly near `from`.
  [[nodiscard]] std::uint64_t due_by(std::int64_t time_ns, std::uint64_t from, std::uint64_t to) const {
    if (!is_paced()) return to;
    std::uint64_t stride = 1;
    for (; stride <= to - from && due_ns(from + stride - 1) <= time_ns; stride *= 2) from += stride;
    for (stride /= 2; stride > 0; stride /= 2) {
      if (stride <= to - from && due_ns(from + stride - 1) <= time_ns) from += stride;
    }
    return from;
  }

 private:
  std::uint64_t begin_;
  std::uint64_t events_;
  std::int64_t start_ns_;
  double gap_ns_;
  std::span<const std::int64_t> arrivals_ns_;
};

}  // namespace spillway
