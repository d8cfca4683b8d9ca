// A second implementation of the step model and the policies' ranks. It keeps a list of tuples, and works
// out every rank afresh from the trace whenever one must go.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/core/support/random.hpp>
#include <spillway/tests/support/scenario.hpp>

namespace spillway::test {

class ScanningJoin {
 public:
  ScanningJoin(std::string_view policy, const Scenario& scenario)
      : policy_(policy), scenario_(scenario), events_(scenario.events), config_(scenario.config) {
    for (now_ = 0; now_ < events_.size() && !stopped_at_tie_; ++now_) {
      meet();
      held_.push_back(now_);
      std::erase_if(held_, [&](std::size_t tuple) { return has_had_its_match(tuple); });
      if (!ends_step(scenario, now_)) continue;
      std::erase_if(held_, [&](std::size_t tuple) { return lifetime_left(tuple) <= 0; });

      shed();
      first_of_step_ = now_ + 1;
    }
    std::ranges::sort(pairs_);
  }

  [[nodiscard]] const Pairs& pairs() const { return pairs_; }
  // The tuples of an outer join's sides that made no pair, and were shed or were not.
  [[nodiscard]] std::vector<std::uint64_t> unpaired(bool were_shed) const {
    std::vector<std::uint64_t> tuples;
    for (std::size_t tuple = 0; tuple < events_.size(); ++tuple) {
      if (keeps(config_.outer, events_[tuple].side) && !is_paired(tuple) &&
          (std::ranges::count(shed_, tuple) > 0) == were_shed)
        tuples.push_back(tuple);
    }
    return tuples;
  }
  // Fewer than all if rounding alone would have chosen a victim, which only decayed counts allow.
  [[nodiscard]] std::size_t events_run() const { return now_; }

 private:
  // Whole numbers, unless decayed, and small enough to be multiplied exactly.
  struct Fraction {
    double above;
    double below = 1;
  };

  [[nodiscard]] Time age(std::size_t tuple) const { return events_[now_].time - events_[tuple].time; }

  [[nodiscard]] Time greatest_age(std::size_t tuple) const {
    const bool is_left = events_[tuple].side == Side::Left;
    const Time reach = is_left ? config_.interval.upper : -config_.interval.lower;
    if (policy_ != "ttl") return reach;
    return std::min(reach,
                    static_cast<Time>(scenario_.parameters.duration(is_left ? "left" : "right", kLatest)));
  }

  [[nodiscard]] Time lifetime_left(std::size_t tuple) const {
    return greatest_age(tuple) - age(tuple) + (config_.step == StepRule::Tuple ? 1 : 0);
  }

  [[nodiscard]] bool is_paired(std::size_t tuple) const {
    return std::ranges::any_of(pairs_,
                               [&](const auto& pair) { return pair.first == tuple || pair.second == tuple; });
  }

  [[nodiscard]] bool has_had_its_match(std::size_t tuple) const {
    return config_.match == Match::First && events_[tuple].side == Side::Left && is_paired(tuple);
  }

  void meet() {
    for (const std::size_t tuple : held_) {
      if (has_had_its_match(now_)) return;

      if (age(tuple) > greatest_age(tuple) || !joins(events_[tuple], events_[now_], config_.interval))
        continue;
      const bool is_left = events_[tuple].side == Side::Left;
      pairs_.emplace_back(is_left ? tuple : now_, is_left ? now_ : tuple);
    }
  }

  [[nodiscard]] double weight(std::size_t event) const {
    if (policy_ != "prob-decayed") return 1;
    const auto window = static_cast<Age>(std::max(config_.interval.upper, -config_.interval.lower) + 1);
    const Age half_life = scenario_.parameters.duration("half-life", 4 * window);
    return std::pow(0.5, static_cast<double>(age(event)) / static_cast<double>(half_life));
  }

  [[nodiscard]] Fraction share(std::size_t tuple) const {
    const std::size_t known = policy_.ends_with("oracle") ? events_.size() : now_ + 1;
    Fraction share{0, 0};
    for (std::size_t event = 0; event < known; ++event) {
      if (events_[event].side == events_[tuple].side) continue;
      share.below += weight(event);
      if (events_[event].key == events_[tuple].key) share.above += weight(event);
    }
    return share.below == 0 ? Fraction{0} : share;
  }

  [[nodiscard]] Fraction rank(std::size_t tuple) const {
    if (policy_ == "fifo" || policy_ == "ttl") return {0};
    if (policy_ == "drop-newest") return {-static_cast<double>(tuple)};
    // An arrival loses a tie: the amount is less than any two shares differ by.
    if (policy_ == "max-completeness")
      return {scenario_.completeness_of(tuple) - (tuple >= first_of_step_ ? 1e-6 : 0)};
    if (policy_ == "universe") {
      const std::uint64_t place = mix(mix(events_[tuple].key) ^ Random(config_.seed).next());
      return {-static_cast<double>(place)};
    }
    Fraction rank = share(tuple);
    if (policy_.ends_with("kang")) {
      const auto seen = std::span(events_).first(now_ + 1);
      rank.above *=
          static_cast<double>(std::ranges::count(seen, other(events_[tuple].side), &TraceEvent::side));
      rank.below *= static_cast<double>(age(0) + 1);
    }
    if (policy_ == "hybrid-kang") rank.above *= scenario_.completeness_of(tuple);
    if (policy_.starts_with("life")) rank.above *= static_cast<double>(lifetime_left(tuple));
    if (policy_ == "importance") rank.above *= scenario_.weight(tuple);
    rank.below *= static_cast<double>(scenario_.size_of(tuple));
    return rank;
  }

  [[nodiscard]] bool is_near_tie(std::size_t one, std::size_t two) const {
    if (events_[one].side == events_[two].side && events_[one].key == events_[two].key) return false;
    const Fraction a = rank(one);
    const Fraction b = rank(two);
    return a.above > 0 && std::abs(a.above * b.below - b.above * a.below) < 1e-9 * a.above * b.below;
  }

  void shed() {
    const std::size_t limit = config_.bytes.value_or(config_.memory);
    if (config_.split == Split::Shared) {
      shed_pool([](Side /*side*/) { return true; }, limit);
    } else {
      shed_pool([](Side side) { return side == Side::Left; }, (limit + 1) / 2);
      shed_pool([](Side side) { return side == Side::Right; }, limit / 2);
    }
  }

  void shed_pool(bool (*in_pool)(Side), std::size_t limit) {
    std::vector<std::size_t> pool = held_;
    std::erase_if(pool, [&](std::size_t tuple) { return !in_pool(events_[tuple].side); });
    const auto drop = [&](std::size_t victim) {
      std::erase(pool, victim);
      std::erase(held_, victim);
      shed_.push_back(victim);
    };
    for (const std::size_t tuple : std::vector(pool)) {
      if (config_.bytes && scenario_.size_of(tuple) > limit) drop(tuple);
    }
    const auto add_size = [&](std::size_t sum, std::size_t tuple) { return sum + scenario_.size_of(tuple); };
    while (std::accumulate(pool.begin(), pool.end(), std::size_t{0}, add_size) > limit) {
      // Of equal ranks, this finds the first, which is the earliest arrival.
      const std::size_t victim = *std::ranges::min_element(pool, [&](std::size_t one, std::size_t two) {
        const Fraction a = rank(one);
        const Fraction b = rank(two);
        return a.above * b.below < b.above * a.below;
      });
      if (policy_ == "prob-decayed" &&
          std::ranges::any_of(pool, [&](std::size_t rival) { return is_near_tie(victim, rival); })) {
        stopped_at_tie_ = true;
      }
      drop(victim);
    }
  }

  std::string_view policy_;
  const Scenario& scenario_;
  const std::vector<TraceEvent>& events_;
  JoinConfig config_;
  std::vector<std::size_t> held_;
  std::vector<std::size_t> shed_;
  std::size_t now_ = 0;
  std::size_t first_of_step_ = 0;
  Pairs pairs_;
  bool stopped_at_tie_ = false;
};

}  // namespace spillway::test
