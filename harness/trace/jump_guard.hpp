// Keeps a few rows with a wrong clock from making every later row late.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <spillway/core/support/state_archive.hpp>
#include <spillway/core/support/wide.hpp>
#include <spillway/core/time.hpp>

namespace spillway {

// A row that leaps further ahead than the limit waits. If the old clock returns soon, it is set aside, and
// otherwise the jump is real. Only the rows decide, never the time that they take to come.
template <class Item>
class JumpGuard {
 public:
  static constexpr std::size_t kMostWaiting = 100;
  static constexpr Int128 kTimesWidest = 1000;

  struct Outcomes {
    std::function<void(const Item&)> pass;
    std::function<void(const Item&)> set_aside;
    std::function<void(const Item&)> begin_waiting = [](const Item&) {};
  };

  // With no `limit`, it follows the larger of the window's `width` and the widest gap so far. A row within
  // the `lateness` can make no other late, so that limit is never less.
  JumpGuard(std::optional<Int128> limit, Int128 width, Int128 lateness)
      : is_fixed_(limit.has_value()), limit_(limit.value_or(kNoLimit)), lateness_(lateness) {
    widen(width);
  }

  // True for the usual row, which passes at once. Any other must go to offer().
  bool admits(Int128 time) {
    if (!waiting_.empty() || leaps(time)) return false;
    follow(time);
    return true;
  }

  // The same, and faster, for rising numbers that each stand for so much time. If it is false, none has
  // passed.
  bool admits_all(std::span<const std::int64_t> numbers, Int128 scale) {
    Age gap = 0;
    for (std::size_t at = 1; at < numbers.size(); ++at)
      gap = std::max(gap, elapsed(numbers[at - 1], numbers[at]));
    if (gap * scale > widest_ || gap * scale > limit_ || !admits(numbers.front() * scale)) return false;
    latest_ = std::max(latest_, numbers.back() * scale);
    return true;
  }

  [[gnu::noinline]] void offer(Int128 time, const Item& item, const Outcomes& outcomes) {
    // A row that is late in any case says nothing of which clock is right.
    if (has_rows_ && time < latest_ - lateness_) return outcomes.pass(item);
    if (!leaps(time)) {
      for (const auto& [ahead, waiting] : std::exchange(waiting_, {})) {
        const bool is_harmless = ahead - lateness_ <= time;
        if (is_harmless) follow(ahead);
        is_harmless ? outcomes.pass(waiting) : outcomes.set_aside(waiting);
      }
      follow(time);
      return outcomes.pass(item);
    }
    if (waiting_.empty()) outcomes.begin_waiting(item);
    waiting_.emplace_back(time, item);
    if (waiting_.size() > kMostWaiting) follow_jump(outcomes);
  }

  [[nodiscard]] std::optional<Int128> nearest_waiting() const {
    std::optional<Int128> nearest;
    for (const auto& row : waiting_) nearest = std::min(nearest.value_or(row.first), row.first);
    return nearest;
  }

  // At the end of the input.
  void flush(const Outcomes& outcomes) {
    while (!waiting_.empty()) follow_jump(outcomes);
  }

  void serialize(StateArchive& archive) {
    archive(is_fixed_, has_rows_, limit_, lateness_, latest_, widest_, waiting_);
  }

 private:
  static constexpr Int128 kNoLimit = Int128{1} << 126U;

  [[nodiscard]] bool leaps(Int128 time) const { return has_rows_ && time - latest_ > limit_; }

  void follow(Int128 time) {
    if (has_rows_ && time - latest_ > widest_) widen(time - latest_);
    latest_ = has_rows_ ? std::max(latest_, time) : time;
    has_rows_ = true;
  }

  void widen(Int128 gap) {
    widest_ = gap;
    if (!is_fixed_ && gap > 0) limit_ = std::max(kTimesWidest * gap, lateness_);
  }

  // To the nearest of the rows that wait, since one among them may have a wrong clock all the same.
  void follow_jump(const Outcomes& outcomes) {
    follow(nearest_waiting().value_or(latest_));
    for (const auto& [time, item] : std::exchange(waiting_, {})) offer(time, item, outcomes);
  }

  bool is_fixed_;
  bool has_rows_ = false;
  Int128 limit_;
  Int128 lateness_;
  Int128 latest_ = 0;
  Int128 widest_ = 0;
  std::vector<std::pair<Int128, Item>> waiting_;
};

}  // namespace spillway
