// Spillway's own sampler: the least true error that it can reach without bias.
//
// A smooth series is best sampled at even steps. A rough one is best sampled evenly within bands of value,
// with far values kept more often, since they move the answer most. Each group takes whichever its own past
// predicts to err less. Probabilities and bands depend on the values alone and never on the draws, so every
// weight is exact. The draw is Madow's systematic sampling with unequal probabilities (1949).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/core/aggregate/budget.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/aggregate/spacer.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Balanced {
 public:
  static constexpr SamplerInfo kInfo{
      .name = "balanced",
      .summary = "spaces the kept tuples over time or value, whichever errs less",
      .design = Design::Spread};

  explicit Balanced(const SamplerSetup& setup)
      : function_(setup.function), budget_(setup.rate), random_(setup.seed) {}

  Verdict offer(const Reading& reading, Pane pane) {
    Group& group = grown_to(groups_, reading.group);
    if (group.pane != pane || group.in_pane == group.next_choice) [[unlikely]] {
      prepare(group, reading.value, pane);
    }
    const double distance = reading.value - group.centre;
    double wanted = budget_.rate();
    std::size_t band = 0;
    if (group.plan == Plan::ByValue) {
      const double size = std::abs(function_ == Function::Sum ? reading.value : distance);
      wanted *= gain_.value() * (1 - group.tilt + group.tilt * size * group.per_size);
      band = band_of(distance, group.spread);
    }
    const double probability = budget_.grant(wanted);
    gain_.steer(budget_);
    group.learn(reading.value, distance);
    if (group.plan == Plan::ByChance) return by_chance(probability, random_.unit());
    return {.weight = group.spacers[band].keeps(probability) ? 1 / probability : 0,
            .line = static_cast<std::uint8_t>(band)};
  }

  void forget(std::uint32_t group) { grown_to(groups_, group) = {}; }
  void set_rate(double rate) { budget_.set_rate(rate); }

  void serialize(StateArchive& archive) { archive(budget_, gain_, random_, groups_); }

 private:
  static constexpr std::size_t kBands = 4;
  static_assert(kBands <= kLines);
  static constexpr double kMemory = 512;     // tuples over which a group's statistics fade
  static constexpr double kPriorTuples = 8;  // what earlier panes count for in guessing this one's mean
  static constexpr double kMaxTilt = 0.8;    // so that no weight is over five times the usual
  static constexpr std::uint64_t kChoicePeriod = 32;
  // A long run of zeros fades the spread until dividing by it, or by its square, would overflow.
  static constexpr double kLeastSpread = 1e-150;

  enum class Plan : std::uint8_t { ByTime, ByValue, ByChance };

  struct Group {
    std::optional<Pane> pane;
    std::uint64_t in_pane = 0;
    std::uint64_t next_choice = 0;
    double pane_size = 0;  // a running mean over the earlier panes
    double panes = 0;

    double seen = 0;    // up to kMemory
    double centre = 0;  // the guess at this pane's mean
    double last = 0;
    double spread = 0;  // the mean distance from the centre
    double change = 0;  // the mean distance from the reading before

    Plan plan = Plan::ByTime;
    double tilt = 0;
    double per_size = 0;
    std::array<Spacer, kBands> spacers{};

    void learn(double value, double distance) {
      seen = std::min(seen + 1, kMemory);
      const double pace = 1 / seen;
      spread += pace * (std::abs(distance) - spread);
      change += pace * (std::abs(value - last) - change);
      last = value;
      centre += distance / std::min(static_cast<double>(++in_pane) + kPriorTuples, seen);
    }
  };

  static std::size_t band_of(double distance, double spread) {
    return std::size_t{distance > -spread} + std::size_t{distance > 0} + std::size_t{distance > spread};
  }

  [[gnu::noinline]] void prepare(Group& group, double value, Pane pane) {
    if (!group.pane) group.centre = group.last = value;
    if (group.pane != pane) {
      if (group.pane) {
        group.panes = std::min(group.panes + 1, 8.0);
        group.pane_size += (static_cast<double>(group.in_pane) - group.pane_size) / group.panes;
      }
      group.pane = pane;
      group.in_pane = 0;
      for (Spacer& spacer : group.spacers) spacer.restart(random_);
    }
    group.next_choice = group.in_pane + kChoicePeriod;
    if (function_ != Function::Count && group.spread > kLeastSpread) choose(group);
  }

  // Both variances are shares of what independent draws would give.
  void choose(Group& group) const {
    const double rate = budget_.rate();
    const double kept = rate * std::max(group.pane_size, static_cast<double>(group.in_pane));
    // It is 1 for independent values. As for a random walk, it is taken to grow with the step.
    const double roughness = group.change * group.change / (2 * group.spread * group.spread);
    const double by_time = std::min(roughness * (1 / rate + 1) / 3, 1.0);
    // Four bands leave a tenth of the variance, and each band's count is rounded at random.
    const double by_value = 0.1 + 1 / kept;
    const bool seeks_extreme = function_ == Function::Min || function_ == Function::Max;
    group.plan = by_time <= by_value && !seeks_extreme ? Plan::ByTime : Plan::ByValue;
    // With about one tuple to a pane there is nothing to spread, and a mean of noise gains from the odd
    // second.
    if (function_ == Function::Avg && kept < 1.5 && roughness > 0.25) group.plan = Plan::ByChance;
    // A mean of a few tuples is the worse for their being far ones.
    group.tilt = seeks_extreme ? kMaxTilt : kMaxTilt * std::max(kept - 2, 0.0) / (kept + 4);
    group.per_size =
        1 / (function_ == Function::Sum ? std::max(std::abs(group.centre), group.spread) : group.spread);
  }

  Function function_;
  Budget budget_;
  Gain gain_{4};
  Random random_;
  std::vector<Group> groups_;
};

}  // namespace spillway
