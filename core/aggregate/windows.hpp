#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

#include <spillway/core/support/wide.hpp>
#include <spillway/core/time.hpp>

namespace spillway {

// A stretch of time that no window's edge cuts. Later panes have greater numbers.
using Pane = std::int64_t;

// Requires by > 0.
constexpr Int128 floor_divide(Int128 value, Int128 by) { return value / by - (value % by < 0 ? 1 : 0); }

// A time zone, so that days can follow it. Without the functions, local time is the tuples' own.
struct LocalClock {
  std::function<Int128(Time)> to_local{};
  std::function<Int128(Int128)> from_local{};  // the first moment at which the clock shows this, or later
};

// Windows that are `over` long and start at the multiples of `every`. Each step is one pane, or two where the
// length is no multiple of it.
class Windows {
 public:
  // One window for all time.
  Windows() = default;

  // Throws std::invalid_argument unless 0 < every <= over. An `over` of zero means `every`.
  explicit Windows(Time every, Time over = 0, LocalClock clock = {})
      : every_(every), over_(over == 0 ? every : over), clock_(std::move(clock)) {
    if (every_ <= 0 || over_ < every_) throw std::invalid_argument("windows need 0 < every <= over");
  }

  struct Place {
    Pane pane = 0;
    Time last = kLatest;  // the pane's last moment
  };

  [[nodiscard]] Place place_of(Time time) const {
    if (is_unbounded()) return {};
    Int128 local = clock_.to_local ? clock_.to_local(time) : time;
    // A window that starts in an hour that comes twice starts in the first.
    const Int128 next = (floor_divide(local, every_) + 1) * every_;
    if (clock_.from_local && moment_of(next) <= time) local = next;
    const Int128 step = floor_divide(local, every_);
    const Int128 cut = step * every_ + over_ % every_;
    const bool is_before_cut = local < cut;
    const Int128 pane = step * panes_per_step() + (is_before_cut ? 0 : panes_per_step() - 1);
    return {static_cast<Pane>(pane), clamped(moment_of(is_before_cut ? cut : (step + 1) * every_) - 1)};
  }

  [[nodiscard]] bool is_unbounded() const { return every_ == 0; }
  [[nodiscard]] bool slides() const { return over_ > every_; }
  [[nodiscard]] Time every() const { return every_; }
  [[nodiscard]] Time over() const { return over_; }
  [[nodiscard]] Pane panes_per_step() const { return slides() && over_ % every_ != 0 ? 2 : 1; }
  [[nodiscard]] Pane panes_per_window() const {
    return slides() ? over_ / every_ * panes_per_step() + panes_per_step() - 1 : 1;
  }

  // A window is named by the step at which it starts.
  [[nodiscard]] Int128 first_pane(Int128 window) const { return window * panes_per_step(); }
  [[nodiscard]] Int128 last_pane(Int128 window) const { return first_pane(window) + panes_per_window() - 1; }
  [[nodiscard]] Int128 first_window_of(Pane pane) const {
    return floor_divide(Int128{pane} - panes_per_window(), panes_per_step()) + 1;
  }
  [[nodiscard]] Time start_of(Int128 window) const {
    return is_unbounded() ? kEarliest : clamped(moment_of(window * every_));
  }

 private:
  static Time clamped(Int128 time) { return static_cast<Time>(std::clamp<Int128>(time, kEarliest, kLatest)); }
  [[nodiscard]] Int128 moment_of(Int128 local) const {
    return clock_.from_local ? clock_.from_local(local) : local;
  }

  Time every_ = 0;
  Time over_ = 0;
  LocalClock clock_;
};

// Follows the panes of times that never go back. A time that does stays in the current pane.
class PaneCursor {
 public:
  [[nodiscard]] bool holds(Time time) const { return has_started_ && time <= place_.last; }
  [[nodiscard]] Pane pane() const { return place_.pane; }
  [[nodiscard]] Time last() const { return place_.last; }

  void move_to(Time time, const Windows& windows) {
    const Windows::Place next = windows.place_of(time);
    // A zone that sets its clocks back across midnight must not reopen a day.
    place_ = {has_started_ ? std::max(next.pane, place_.pane) : next.pane, std::max(next.last, time)};
    has_started_ = true;
  }

 private:
  Windows::Place place_;
  bool has_started_ = false;
};

}  // namespace spillway
