// Spillway's own use of stated quality, for answers close to the truth rather than to the measured values.
//
// The best mean of readings with known errors weighs each by the inverse of its variance (Aitken, 1935). So a
// reading counts for less by as much as its stated error adds to its group's usual scatter, and `balanced`
// samples in proportion to that. What it gives up goes to the next few readings, since a bad hour still
// counts as an hour. A stated error is believed only as far as such readings have been seen to stray.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/algorithms/aggregate/balanced.hpp>

namespace spillway {

class Trusted {
 public:
  static constexpr SamplerInfo kInfo{.name = "trusted",
                                     .summary = "is balanced over the readings whose stated error is small",
                                     .design = Design::Spread,
                                     .needs_quality = true};

  explicit Trusted(const SamplerSetup& setup)
      : balanced_(setup), rate_(setup.rate), uses_confidence_(!setup.derives_confidence) {}

  Verdict offer(const Reading& reading, Pane pane) {
    const Quality& quality = quality_or_plain(reading);
    const double noise = uses_confidence_ ? quality.confidence : 0;
    Group& group = grown_to(groups_, reading.group);
    const double stated = quality.accuracy * quality.accuracy + noise * noise;
    // An offset does not average out as noise does.
    const double doubt = group.belief * (kOffsetFactor * quality.accuracy * quality.accuracy + noise * noise);
    const double trust = std::max(1 / (1 + doubt), kLeastTrust);
    learn(group, reading.value, stated, trust);
    if (group.belief == 0 || rate_ >= 1) return balanced_.offer(reading, pane);

    group.recent[group.readings++ % kRecent] = static_cast<float>(trust);
    float best = 0;
    for (const float recent : group.recent) best = std::max(best, recent);
    const double share = std::min(trust / best, 1.0) * (1 + group.owed / 2);
    group.owed += 1 - share;
    Verdict verdict = balanced_.offer_as(reading, pane, share * reading.prior_weight());
    if (verdict) verdict.weight = std::max(verdict.weight * share, 1.0);
    return verdict;
  }

  void forget(std::uint32_t group) {
    grown_to(groups_, group) = {};
    balanced_.forget(group);
  }

  void set_rate(double rate) {
    rate_ = rate;
    balanced_.set_rate(rate);
  }

  void serialize(StateArchive& archive) { archive(balanced_, rate_, groups_); }

 private:
  static constexpr double kOffsetFactor = 16.0;
  static constexpr double kLeastTrust = 1e-3;
  static constexpr double kMemory = 4096;
  static constexpr double kPeriod = 32;
  static constexpr std::size_t kRecent = 8;

  // Sums over a group's fading past, to regress each reading's squared distance on its stated variance.
  struct Group {
    double level = 0;  // the recent mean, by trust
    double count = 0;
    double stated = 0;
    double stated_squares = 0;
    double distance = 0;
    double distance_squares = 0;
    double products = 0;
    double trust = 0;
    double scatter = 0;  // the squared distances, by trust

    double belief = 0;  // the doubt that a unit of stated variance brings
    double until_plan = kPeriod;

    std::array<float, kRecent>
        recent{};  // the trust of the last readings, against whose best each is weighed
    std::size_t readings = 0;
    double owed = 0;  // the weight that doubtful readings gave up, and that none has taken yet
  };

  static void learn(Group& group, double value, double stated, double trust) {
    constexpr double kMaxSquare = 1e140;
    if (group.count == 0) group.level = value;
    const double away = value - group.level;
    const double distance = std::min(away * away, kMaxSquare);
    stated = std::min(stated, kMaxSquare);
    ++group.count;
    group.level += away * trust * (group.count < 16 ? 1 / group.count : 1.0 / 16);
    group.stated += stated;
    group.stated_squares += stated * stated;
    group.distance += distance;
    group.distance_squares += distance * distance;
    group.products += stated * distance;
    group.trust += trust;
    group.scatter += trust * distance;
    if (--group.until_plan == 0) plan(group);
  }

  [[gnu::noinline]] static void plan(Group& group) {
    const double stated = group.stated_squares - group.stated * group.stated / group.count;
    const double distance = group.distance_squares - group.distance * group.distance / group.count;
    const double both = group.products - group.stated * group.distance / group.count;
    const bool varies = stated > 1e-9 * group.stated_squares && distance > 0 && group.scatter > 0;
    // Faults last, so readings are far from independent, and chance alone gives a correlation of some size.
    const double by_chance = std::max(0.2, 5 / std::sqrt(group.count));
    const double slope =
        varies && both > by_chance * std::sqrt(stated) * std::sqrt(distance) ? both / stated : 0;
    // A slope far above 1 is the signal's own, as where the error is a percentage of the value.
    const bool is_believed = slope > 0 && slope < 4;
    group.belief = is_believed ? std::min(slope, 1.0) * group.trust / group.scatter : 0;
    group.until_plan = kPeriod;
    const double fade = std::min(kMemory / group.count, 1.0);
    for (double* sum : {&group.count, &group.stated, &group.stated_squares, &group.distance,
                        &group.distance_squares, &group.products, &group.trust, &group.scatter})
      *sum *= fade;
  }

  Balanced balanced_;
  double rate_;
  bool uses_confidence_;
  std::vector<Group> groups_;
};

}  // namespace spillway
