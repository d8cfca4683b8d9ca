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
        has_tails_(std::ranges::find(features_, Feature::Kind::Tail, &Feature::kind) != features_.end()),
        budget_(setup.rate),
        random_(setup.seed),
        load_(1 / setup.rate) {}

  Verdict offer(const Reading& reading, Pane pane) {
    if (is_one_mean_ && reading.cells == nullptr) return decide<true>(reading, pane, 1);
    return offer_as(reading, pane, reading.prior_weight());
  }

  // For a reading that counts so many times in its answers. The verdict's weight leaves that factor out.
  [[gnu::noinline]] Verdict offer_as(const Reading& reading, Pane pane, double importance) {
    return decide<false>(reading, pane, importance);
  }

  void forget(std::uint32_t group) { grown_to(groups_, group) = {}; }

  void set_rate(double rate) {
    budget_.set_rate(rate);
    load_ = 1 / rate;
  }

  void serialize(StateArchive& archive) {
    archive(budget_, gain_, random_, trial_random_, load_, groups_, states_, pooled_);
  }

 private:
  using Feature = balanced::Feature;
  using FeatureState = balanced::FeatureState;
  using Group = balanced::Group;
  using Chance = balanced::Chance;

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
    Chance even{budget_.rate(), load_, importance};
    if constexpr (IsOneMean) {
      states[0].add(reading.value, 1);
    } else {
      even = observe(group, states, reading, even);
    }
    Chance steered = even;
    if (group.is_tilted) {
      double size = gain_.value();
      for (const FeatureState& state : states) size += gain_.value() * state.extra_size();
      steered = even.times(size);
    }
    if (group.is_trial) [[unlikely]] {
      try_both(group, states, steered, even);
    }
    Chance chance = group.is_steered ? steered : even;
    if (!IsOneMean || group.is_tilted) {
      chance = chance.at_most(budget_.grant(chance.probability));
      gain_.steer(budget_);
    }
    if (group.is_by_chance) return by_chance(chance.probability, random_.unit());
    const balanced::Ranks takes = group.is_steered ? group.deal_to_lowest(balanced::kReal, states, chance)
                                                   : group.deal_in_turn(balanced::kReal, states, chance);
    if (takes[group.chosen] == 0) return {};
    const std::uint8_t even_line = pooled_.panes > 0 ? kEvenLine : std::uint8_t{0};
    return {.weight = chance.weight, .line = group.is_steered ? kBalancedLine : even_line};
  }

  // Returns the chance that its importance alone would give the tuple.
  Chance observe(Group& group, std::span<FeatureState> states, const Reading& reading,
                 const Chance& usual) const {
    const double seen = group.seen + static_cast<double>(group.in_pane - group.last_plan);
    for (std::size_t at = 0; at < states.size(); ++at) {
      const double value = reading.value_in(features_[at].column);
      states[at].add(states[at].feature_of(features_[at], value, seen), usual.importance);
    }
    group.extra_weight += usual.importance - 1;
    if (usual.importance == group.importance) return usual;
    const double factor = usual.importance / group.importance;
    group.importance += (usual.importance - group.importance) * (1 / seen);
    return usual.times(factor * gain_.value());
  }

  [[gnu::noinline]] static void try_both(Group& group, std::span<FeatureState> states, const Chance& steered,
                                         const Chance& even) {
    group.deal_to_lowest(balanced::kSteeredTrial, states, steered);
    group.deal_in_turn(balanced::kEvenTrial, states, even);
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
    if (group.weights.truth < 1024 * group.importance * load_) return;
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
    // A smooth series' percentile moves away from the thresholds, whose record then says little.
    if (has_tails_ && !is_rough(states)) group.is_steered = false;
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
  bool has_tails_;
  Budget budget_;
  Gain gain_{4};
  Random random_;
  Random trial_random_{0};  // not from the seed, so that every probability follows from the values alone
  double load_;
  std::vector<Group> groups_;
  std::vector<FeatureState> states_;  // by group, and then by feature
  balanced::Record pooled_;           // over all groups, for those with little past
};

}  // namespace spillway
