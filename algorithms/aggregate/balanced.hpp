// Spillway's own sampler: the least true error that it can reach without bias.
//
// It deals each group's tuples out among four candidate samples, and keeps one of those, drawn at
// random for each pane. A tuple that k of them take stays with probability k / 4 exactly, however they
// were picked. So it can go to those that it brings closest to the pane's true sums, which is the aim of the
// cube method (Deville and Tillé, 2004), with no wait. Dealing in turn instead is systematic sampling (Madow,
// 1949), which suits a smooth series. Every candidate's error is known when a pane ends, so each group tries
// both now and then, and keeps to the one that has erred less.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <spillway/algorithms/aggregate/balanced/group.hpp>
#include <spillway/core/aggregate/budget.hpp>
#include <spillway/core/aggregate/sampler.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class Balanced {
 public:
  static constexpr SamplerInfo kInfo{
      .name = "balanced",
      .summary = "keeps the sample's sums close to the true ones, or spaces it evenly if that errs less",
      .design = Design::Spread};

  explicit Balanced(const SamplerSetup& setup)
      : features_(balanced::features_of(setup.all_statistics())),
        is_one_mean_(features_.size() == 1 && features_[0] == Feature{}),
        has_only_tails_(std::ranges::all_of(
            features_, [](const Feature& own) { return own.kind == Feature::Kind::Tail; })),
        budget_(setup.rate),
        random_(setup.seed) {}

  Verdict offer(const Reading& reading, Pane pane) {
    if (is_one_mean_ && reading.cells == nullptr) return decide<true>(reading, pane, 1);
    return offer_as(reading, pane, reading.prior_weight());
  }

  // For a reading that counts so many times in its answers. The verdict's weight leaves that factor out.
  [[gnu::noinline]] Verdict offer_as(const Reading& reading, Pane pane, double importance) {
    return decide<false>(reading, pane, importance);
  }

  void forget(std::uint32_t group) { grown_to(groups_, group) = {}; }

  void set_rate(double rate) { budget_.set_rate(rate); }

  void serialize(StateArchive& archive) {
    archive(budget_, gain_, random_, trial_random_, groups_, states_, pooled_);
  }

 private:
  using Feature = balanced::Feature;
  using FeatureState = balanced::FeatureState;
  using Group = balanced::Group;

  static constexpr double kMemory = 512;      // tuples over which a group's statistics fade
  static constexpr double kPriorTuples = 12;  // what earlier panes count for in guessing this one's mean
  static constexpr double kFewKept = 3.5;

  template <bool IsOneMean>
  Verdict decide(const Reading& reading, Pane pane, double importance) {
    Group& group = grown_to(groups_, reading.group);
    if (group.pane != pane || group.in_pane == group.next_plan) [[unlikely]] {
      prepare(group, reading, pane, importance);
    }
    const std::size_t features = IsOneMean ? 1 : features_.size();
    const std::span<FeatureState> states(states_.data() + reading.group * features, features);
    ++group.in_pane;
    const double rate = budget_.rate();
    double even = rate;
    if constexpr (IsOneMean) {
      states[0].add(reading.value, 1);
    } else {
      even = std::min(rate * observe(group, states, reading, importance), 1.0);
    }
    double probability = even;
    if (group.is_tilted) {
      double size = 1;
      for (const FeatureState& state : states) size += state.extra_size();
      probability = std::min(even * gain_.value() * size, 1.0);
    }
    if (group.is_trial) [[unlikely]] {
      group.deal_to_lowest(balanced::kSteeredTrial, states, probability, importance / probability);
      group.deal_in_turn(balanced::kEvenTrial, states, even, importance / even);
      if (!group.is_steered) probability = even;
    }
    if (!IsOneMean || group.is_tilted) {
      probability = budget_.grant(probability);
      gain_.steer(budget_);
    }
    if (group.is_by_chance) [[unlikely]] {
      return by_chance(probability, random_.unit());
    }
    const double weight = 1 / probability;
    if (group.is_steered) {
      if (group.deal_to_lowest(balanced::kReal, states, probability, importance * weight)[group.chosen] == 0)
        return {};
      return {.weight = weight, .line = kBalancedLine};
    }
    if (group.deal_in_turn(balanced::kReal, states, probability, importance * weight)[group.chosen] == 0)
      return {};
    return {.weight = weight, .line = pooled_.panes > 0 ? kEvenLine : std::uint8_t{0}};
  }

  // Returns the factor by which its importance raises the tuple's probability.
  double observe(Group& group, std::span<FeatureState> states, const Reading& reading,
                 double importance) const {
    const double seen = group.seen + static_cast<double>(group.in_pane - group.last_plan);
    for (std::size_t at = 0; at < states.size(); ++at) {
      const double value = reading.value_in(features_[at].column);
      states[at].add(states[at].feature_of(features_[at], value, seen), importance);
    }
    group.extra_weight += importance - 1;
    if (importance == group.importance) return 1;
    const double factor = importance / group.importance;
    group.importance += (importance - group.importance) * (1 / seen);
    return factor * gain_.value();
  }

  [[gnu::noinline]] void prepare(Group& group, const Reading& reading, Pane pane, double importance) {
    if (states_.size() < groups_.size() * features_.size())
      lengthen(states_, groups_.size() * features_.size());
    const std::span<FeatureState> states(states_.data() + reading.group * features_.size(), features_.size());
    if (group.pane) {
      update(group, states);
    } else {
      group.importance = importance;
      for (std::size_t at = 0; at < states.size(); ++at) {
        const double value = reading.value_in(features_[at].column);
        states[at] = {features_[at], std::isnan(value) ? 0 : value};
      }
    }
    if (group.pane != pane) {
      if (group.pane) close_pane(group, states);
      group.pane = pane;
      open_pane(group, states);
    }
    group.last_plan = group.in_pane;
    const std::uint64_t period = std::clamp<std::uint64_t>(group.in_pane / 2, 8, 64);
    group.next_plan = group.in_pane + std::min(period, static_cast<std::uint64_t>(group.seen) + 2);
    plan(group, states);
  }

  void update(Group& group, std::span<FeatureState> states) const {
    const auto tuples = static_cast<double>(group.in_pane - group.last_plan);
    const double weight = tuples + std::exchange(group.extra_weight, 0);
    group.weights.truth += weight;
    group.seen = std::min(group.seen + tuples, kMemory);
    const double usual = std::min(static_cast<double>(group.in_pane) + kPriorTuples, group.seen);
    // The centre must stay among the values, however heavy the last few tuples were.
    const double pull = 1 / std::max(group.importance * usual, weight);
    for (FeatureState& state : states) state.update(tuples, 1 / group.seen, pull, group.weights);
    // In a long pane, what the candidates have in common would swamp their differences. Half of it goes, at
    // the centre, where it adds nothing to the sums.
    if (group.weights.truth * budget_.rate() < 1024 * group.importance) return;
    const auto common = static_cast<float>(group.weights.truth / 2);
    for (balanced::PerCandidate& weights : group.weights.dealt) weights -= common;
    group.weights.truth -= common;
  }

  void close_pane(Group& group, std::span<const FeatureState> states) {
    group.pane_size +=
        (static_cast<double>(group.in_pane) - group.pane_size) / std::min(group.record.panes + 1, 8.0);
    if (!group.is_trial) return;
    double steered = 0;
    double even = 0;
    for (std::size_t at = 0; at < states.size(); ++at) {
      // A smooth series' percentile moves away from its thresholds, whose errors then say little.
      if (features_[at].kind == Feature::Kind::Tail && !is_rough(states)) continue;
      steered += states[at].error_of(features_[at], group.weights, balanced::kSteeredTrial);
      even += states[at].error_of(features_[at], group.weights, balanced::kEvenTrial);
    }
    // Either way errs much in a pane that keeps a tuple or two, and that should not drown the others.
    const double kept = std::min(budget_.rate() * static_cast<double>(group.in_pane), 16.0);
    group.record.add(steered * kept, even * kept, 24);
    pooled_.add(steered * kept, even * kept, 256);
  }

  void open_pane(Group& group, std::span<FeatureState> states) {
    constexpr double kPooledPanes = 3;
    constexpr std::uint8_t kTrialPeriod = 8;
    constexpr double kClearGain = 0.8;
    const balanced::Record& own = group.record;
    group.is_steered = own.steered * own.panes + pooled_.steered * kPooledPanes <
                       kClearGain * (own.even * own.panes + pooled_.even * kPooledPanes);
    if (has_only_tails_ && !is_rough(states)) group.is_steered = false;
    group.is_trial = own.panes < kTrialPeriod || ++group.since_trial >= kTrialPeriod;
    if (group.is_trial) group.since_trial = 0;
    // With about one tuple to a pane there is nothing to spread, and a mean of noise gains from the odd
    // second.
    group.is_by_chance =
        is_one_mean_ && own.panes > 0 && budget_.rate() * group.pane_size < 1.5 && states[0].is_noise();

    group.weights = {};
    for (FeatureState& state : states) state.sums = {};
    group.in_pane = 0;
    group.chosen = static_cast<std::uint8_t>(random_.below(balanced::kCandidates));
    group.dealers[balanced::kReal].restart(random_);
    if (!group.is_trial) return;
    group.dealers[balanced::kSteeredTrial].restart(trial_random_);
    group.dealers[balanced::kEvenTrial].restart(trial_random_);
  }

  static bool is_rough(std::span<const FeatureState> states) {
    return std::ranges::any_of(states, &FeatureState::is_rough);
  }

  void plan(Group& group, std::span<FeatureState> states) {
    const double kept = budget_.rate() * std::max(group.pane_size, static_cast<double>(group.in_pane));
    // A pane that turns out long is dealt after all, and so is a first one, which may be the only one.
    // Steering then makes up for what went before, as far as it knows of it.
    group.is_by_chance = group.is_by_chance && kept < kFewKept;
    if (!group.is_steered && group.record.panes == 0 && kept >= 8 && is_rough(states)) {
      group.is_steered = true;
      group.dealers[balanced::kReal].restart(random_);
    }
    group.is_tilted = false;
    if (!group.is_steered && !group.is_trial) return;
    double tilted = 0;
    for (std::size_t at = 0; at < states.size(); ++at)
      tilted += states[at].wanted_tilt(features_[at], kept) > 0 ? 1 : 0;
    for (std::size_t at = 0; at < states.size(); ++at)
      states[at].set_tilt(features_[at],
                          tilted > 0 ? states[at].wanted_tilt(features_[at], kept) / tilted : 0);
    group.is_tilted = tilted > 0;
    // Where each gets only a few tuples, none gets a second before all have had one.
    group.stiffness =
        static_cast<float>(kept < kFewKept && !group.is_tilted ? 1000 : 0.2 + 6 / (1 + kept * kept));
  }

  std::vector<Feature> features_;
  bool is_one_mean_;
  bool has_only_tails_;
  Budget budget_;
  Gain gain_{4};
  Random random_;
  Random trial_random_{0};  // not from the seed, so that every probability follows from the values alone
  std::vector<Group> groups_;
  std::vector<FeatureState> states_;  // by group, and then by feature
  balanced::Record pooled_;           // over all groups, for those with little past
};

}  // namespace spillway
