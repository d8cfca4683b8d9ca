// Time as events tell it: each moves it on by the stream's mean gap. A quiet night then teaches and forgets
// little and a rush much, which is also how much each matters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace spillway::adaptive {

// All its times are in windows.
class EventClock {
 public:
  // A window may be far longer than any tuple can be held. The clock then runs fast, by the memory.
  void set_memory(std::size_t tuples) {
    constexpr double kMostEventsPerTuple = 128;  // in one of its windows
    least_per_event_ = 1 / (kMostEventsPerTuple * (static_cast<double>(tuples) + 256));
  }

  // An event came this long after the last.
  void advance(double gap) {
    wall_ += std::min(gap, kLongestGap);
    hurried_ += least_per_event_;
    now_ += per_event_;
    if (++events_ % kEventsPerStep == 0) take_step();
  }

  [[nodiscard]] std::uint64_t events() const { return events_; }
  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] double per_event() const { return per_event_; }
  // By the events' own times, less what is cut from long pauses, but never slower than this clock can run.
  [[nodiscard]] double wall() const { return wall_ + hurried_; }
  [[nodiscard]] double mean_gap() const { return mean_gap_; }

 private:
  static constexpr std::uint64_t kEventsPerStep = 16;
  static constexpr double kLongestGap = 8;
  static constexpr double kRemembered = 64;
  // The clock runs slow on a sparse stream, so that it keeps a past.
  static constexpr double kMostPerEvent = 1.0 / 128;

  void take_step() {
    const double passed = wall_ - stepped_at_;
    const double kept = kRemembered / (kRemembered + passed);
    stepped_at_ = wall_;
    recent_events_ = recent_events_ * kept + kEventsPerStep;
    recent_time_ = recent_time_ * kept + passed;
    mean_gap_ = (recent_time_ + 0.01) / recent_events_;
    per_event_ = std::clamp(mean_gap_, least_per_event_, kMostPerEvent);
  }

  std::uint64_t events_ = 0;
  double now_ = 0;
  double wall_ = 0;
  double hurried_ = 0;
  double least_per_event_ = 0;
  double stepped_at_ = 0;
  double recent_events_ = 0;
  double recent_time_ = 0;
  double mean_gap_ = 0.001;
  double per_event_ = mean_gap_;
};

}  // namespace spillway::adaptive
