#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

#include <spillway/core/support/random.hpp>

namespace spillway {

// Keys that a generator has yet to emit, earliest first.
class Agenda {
 public:
  struct Entry {
    std::uint64_t time;
    std::uint64_t key;
    std::uint64_t events_left = 0;  // after this one

    auto operator<=>(const Entry&) const = default;
  };

  void add(const Entry& entry) { entries_.push(entry); }

  // `take` may add more.
  template <class Take>
  void take_due(std::uint64_t time, Take take) {
    while (!entries_.empty() && entries_.top().time <= time) {
      const Entry entry = entries_.top();
      entries_.pop();
      take(entry);
    }
  }

 private:
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> entries_;
};

// So that the agenda stays within a few hundred megabytes.
inline constexpr std::uint64_t kMaxMeanWait = 10'000'000;

// Exponential, to the nearest time unit.
inline std::uint64_t draw_wait(Random& random, std::uint64_t mean) {
  return static_cast<std::uint64_t>(std::round(-std::log1p(-random.unit()) * static_cast<double>(mean)));
}

}  // namespace spillway
