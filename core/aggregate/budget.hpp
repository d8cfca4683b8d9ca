#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace spillway {

// The account between the share that a sampler may keep and the probabilities that it has granted. Since it
// counts probabilities and not draws, steering by it leaves each of them exact.
class Budget {
 public:
  explicit Budget(double rate) : rate_(rate) {}

  void set_rate(double rate) { rate_ = rate; }
  [[nodiscard]] double rate() const { return rate_; }
  [[nodiscard]] std::uint64_t seen() const { return seen_; }
  // The tuples kept beyond the share; negative while some are saved up.
  [[nodiscard]] double debt() const { return debt_; }

  // How far the debt may stray: a small part of the stream so far, but never enough to hide an overload.
  [[nodiscard]] double slack() const { return slack_; }
  [[nodiscard]] bool is_overdrawn() const { return debt_ > slack_; }

  // Books one tuple, and returns the probability that it gets.
  double grant(double wanted) {
    const double probability = rate_ >= 1 ? 1 : std::min(wanted, is_overdrawn() ? rate_ : 1);
    book(probability);
    return probability;
  }

  void book(double probability) {
    debt_ += probability - rate_;
    if (++seen_ % kPeriod != 0) return;
    slack_ =
        std::clamp(kSlackShare * static_cast<double>(seen_), kLeastSlack, kLeastSlack + kSlackTuples * rate_);
    debt_ = std::max(debt_, -2 * slack_);
  }
  void book_extra(double tuples) { debt_ += tuples; }

  // True once in a period, when it is time to steer.
  [[nodiscard]] bool is_due() const { return seen_ % kPeriod == 0; }

  static constexpr std::uint64_t kPeriod = 32;

 private:
  static constexpr double kSlackShare = 0.003;
  static constexpr double kLeastSlack = 8;
  static constexpr double kSlackTuples = 8192;

  double rate_;
  double debt_ = 0;
  double slack_ = kLeastSlack;
  std::uint64_t seen_ = 0;
};

// A factor that rises while a budget is saved up and falls while it is overspent, until neither holds.
class Gain {
 public:
  // It stays between e^-reach and e^reach.
  explicit Gain(double reach) : reach_(reach) {}

  [[nodiscard]] double value() const { return value_; }

  void steer(const Budget& budget) {
    if (!budget.is_due()) return;
    const double excess = budget.debt() / budget.slack();
    // The debt answers in about slack / rate tuples. Settling well after that avoids swings.
    const double pace = std::min(Budget::kPeriod * budget.rate() / budget.slack(), 1.0) / 8;
    settled_ = std::clamp(settled_ - pace * excess, -reach_, reach_);
    value_ = std::exp(std::clamp(settled_ - excess, -reach_, reach_));
  }

 private:
  double reach_;
  double settled_ = 0;
  double value_ = 1;
};

}  // namespace spillway
