#pragma once

#include <cmath>

#include <spillway/core/aggregate/budget.hpp>

namespace spillway {

// The error that a historian allows, steered so that it keeps its share. Users of real ones set it by hand.
class Tolerance {
 public:
  explicit Tolerance(double rate) : budget_(rate) {}

  void set_rate(double rate) { budget_.set_rate(rate); }
  [[nodiscard]] bool keeps_all() const { return budget_.rate() >= 1; }
  [[nodiscard]] double value() const { return usual_change_ / gain_.value(); }

  // The first changes between readings set the scale.
  void see_change(double change) {
    if (changes_ >= kChangesForScale || change == 0) return;
    usual_change_ += (std::abs(change) - usual_change_) / ++changes_;
  }

  // Books one reading, and says whether a corner that is wanted can be afforded.
  bool allows(bool is_wanted) {
    const bool keeps = keeps_all() || (is_wanted && !budget_.is_overdrawn());
    budget_.book(keeps ? 1 : 0);
    gain_.steer(budget_);
    return keeps;
  }

  // A corner that comes with no new reading.
  bool allows_extra() {
    if (budget_.debt() > 2 * budget_.slack()) return false;
    budget_.book_extra(1);
    return true;
  }

 private:
  static constexpr double kChangesForScale = 64;
  static constexpr double kReach = 14;

  Budget budget_;
  Gain gain_{kReach};
  double usual_change_ = 0;
  double changes_ = 0;
};

}  // namespace spillway
