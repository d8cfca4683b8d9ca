#pragma once

#include <algorithm>
#include <chrono>

namespace spillway {

// Lets one kind of warning through at once, then after ten seconds, and ever more rarely, down to once an
// hour.
class RateLimit {
 public:
  bool allows() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) return false;
    next_ = now + pause_;
    pause_ = std::min<std::chrono::seconds>(2 * pause_, std::chrono::hours(1));
    return true;
  }

 private:
  std::chrono::steady_clock::time_point next_{};
  std::chrono::seconds pause_{10};
};

}  // namespace spillway
