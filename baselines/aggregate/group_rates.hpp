// Bernoulli sampling at a rate for each group, in proportion to a score of its running statistics.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/core/aggregate/budget.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/distributions.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// What is known of the tuples behind one answer.
struct AnswerStatistics {
  double mean = 0;
  double variance = 0;
  double size = 1;
};

// The factor at which `spent(factor)`, a rising function, meets the target, within e^±40 of a guess.
template <class Spent>
double factor_that_spends(double target, double guess, Spent spent) {
  constexpr int kSteps = 32;
  return guess * std::exp(bisect(
                     -40, 40, target, [&](double power) { return spent(guess * std::exp(power)); }, kSteps));
}

// Score::of(AnswerStatistics, Function) is zero or more.
template <class Score>
class GroupRates {
 public:
  static constexpr SamplerInfo kInfo = Score::kInfo;

  explicit GroupRates(const SamplerSetup& setup)
      : function_(setup.function), budget_(setup.rate), random_(setup.seed) {}

  Verdict offer(const Reading& reading, Pane pane) {
    Group& group = grown_to(groups_, reading.group);
    const double probability = budget_.grant(probability_of(group, factor_));
    if (group.recent++ == 0) active_.push_back(reading.group);
    if (group.pane != pane) ++group.panes;
    group.pane = pane;
    group.values.add(reading.value);
    if (budget_.seen() >= next_plan_) plan();
    return by_chance(probability, random_.unit());
  }

  // Its recent tuples still count in the next plan.
  void forget(std::uint32_t number) {
    Group& group = grown_to(groups_, number);
    const std::uint64_t recent = group.recent;
    group = {};
    group.recent = recent;
  }

  void set_rate(double rate) { budget_.set_rate(rate); }

  void serialize(StateArchive& archive) { archive(budget_, random_, groups_, active_, factor_, next_plan_); }

 private:
  // A group that has not varied yet may start to, so no rate falls to nothing.
  static constexpr double kLeastShareOfRate = 0.1;
  static constexpr std::uint64_t kEnoughToScore = 4;
  static constexpr std::uint64_t kLeastPeriod = 256;
  static constexpr std::uint64_t kPeriodPerGroup = 16;

  struct Group {
    Moments values;
    std::optional<Pane> pane;
    std::uint64_t panes = 0;
    std::uint64_t recent = 0;  // tuples since the last plan
    std::optional<double> score;
  };

  [[nodiscard]] double probability_of(const Group& group, std::optional<double> factor) const {
    if (!group.score || !factor) return budget_.rate();
    return std::min(budget_.rate() * std::max(*factor * *group.score, kLeastShareOfRate), 1.0);
  }

  [[gnu::noinline]] void plan() {
    std::uint64_t tuples = 0;
    std::uint64_t scored = 0;
    double highest = 0;
    for (const std::uint32_t index : active_) {
      Group& group = groups_[index];
      tuples += group.recent;
      if (group.values.count() < kEnoughToScore) continue;
      const double size = static_cast<double>(group.values.count()) / static_cast<double>(group.panes);
      group.score = Score::of({group.values.mean(), group.values.variance(), size}, function_);
      highest = std::max(highest, *group.score);
      ++scored;
    }
    const std::uint64_t period = std::max(kLeastPeriod, kPeriodPerGroup * scored);
    // Repaying the debt over several periods keeps one odd period from swinging the rates.
    const double share = budget_.rate() - budget_.debt() / static_cast<double>(4 * period);
    factor_.reset();
    if (groups_.size() > 1 && highest > 0) {
      factor_ = factor_that_spends(share * static_cast<double>(tuples), 1 / highest, [&](double factor) {
        double spent = 0;
        for (const std::uint32_t index : active_)
          spent += static_cast<double>(groups_[index].recent) * probability_of(groups_[index], factor);
        return spent;
      });
    }
    for (const std::uint32_t index : active_) groups_[index].recent = 0;
    active_.clear();
    next_plan_ = budget_.seen() + period;
  }

  Function function_;
  Budget budget_;
  Random random_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> active_;
  std::optional<double> factor_;
  std::uint64_t next_plan_ = kLeastPeriod;
};

}  // namespace spillway
