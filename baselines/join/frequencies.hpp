// Three ways to know P(x), the share of the other side's events that carry a tuple's key.
//
// Each gives it as partners(key, side, held) / total(side) for a tuple of that side, so that tuples of one
// side are ordered by a count that only rises. `observe` returns the arrival's own count of partners.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include <spillway/core/join/held_groups.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// Counts by key, in the operator's own entries where it has them, and otherwise in a table.
template <class Count>
class CountsByKey {
 public:
  using Statistics = PerSide<Count>;

  [[nodiscard]] Count partners(KeySlot key, Side side, const HeldTuples& held) const {
    return by_hash_.get(held.hash(key))[other(side)];
  }
  [[nodiscard]] static Count partners(KeySlot key, Side side, const HeldGroups<Statistics>& held) {
    return held.statistics(key)[other(side)];
  }
  [[nodiscard]] Count total(Side side) const { return std::max<Count>(totals_[other(side)], 1); }
  void prefetch(std::uint64_t hash) const { by_hash_.prefetch(hash); }
  [[nodiscard]] std::size_t bytes() const {
    return has_budget_ ? by_hash_.bytes_with_growth() : by_hash_.bytes();
  }

 protected:
  CountsByKey() = default;
  explicit CountsByKey(const JoinSetup& setup) : has_budget_(setup.config.budget.has_value()) {}

  void serialize_counts(StateArchive& archive) { archive(by_hash_, totals_); }

  // Returns the arrival's count of partners.
  template <class Held>
  Count add(const Arrival& arrival, Count amount, const Held& held) {
    Statistics& counts = counts_of(arrival, held);
    counts[arrival.side] += amount;
    totals_[arrival.side] += amount;
    return counts[other(arrival.side)];
  }

  // A count that falls below `least` is forgotten.
  template <class Held>
  void scale(Side side, Count factor, Count least, const Held& held) {
    totals_[side] *= factor;
    const auto change = [&](Statistics& counts) {
      counts[side] = counts[side] * factor < least ? 0 : counts[side] * factor;
      return counts != Statistics{};
    };
    if constexpr (std::same_as<Held, HeldTuples>) {
      by_hash_.retain(change);
    } else {
      held.change_statistics(change);
    }
  }

 private:
  Statistics& counts_of(const Arrival& arrival, const HeldTuples& /*held*/) { return by_hash_[arrival.hash]; }
  static Statistics& counts_of(const Arrival& /*arrival*/, const HeldGroups<Statistics>& held) {
    return held.statistics_of_arrival();
  }

  bool has_budget_ = false;
  HashTable<Statistics> by_hash_;
  PerSide<Count> totals_;
};

// From the events so far, the arrival included.
class PastFrequencies : public CountsByKey<std::uint64_t> {
 public:
  using Count = std::uint64_t;

  explicit PastFrequencies(const JoinSetup& setup) : CountsByKey(setup) {}

  template <class Held>
  Count observe(const Arrival& arrival, const Held& held) {
    return add(arrival, 1, held);
  }

  void serialize(StateArchive& archive) { serialize_counts(archive); }
};

// From the whole trace.
class OracleFrequencies {
 public:
  using Count = std::uint64_t;

  explicit OracleFrequencies(const JoinSetup& setup) : counts_(setup.future) {
    if (counts_ == nullptr) throw std::invalid_argument("an oracle policy needs JoinSetup::future");
  }

  [[nodiscard]] Count observe(const Arrival& arrival, const HeldTuples& /*held*/) const {
    return counts_->by_hash.get(arrival.hash)[other(arrival.side)];
  }
  [[nodiscard]] Count partners(KeySlot key, Side side, const HeldTuples& held) const {
    return counts_->by_hash.get(held.hash(key))[other(side)];
  }
  [[nodiscard]] Count total(Side side) const { return std::max<Count>(counts_->totals[other(side)], 1); }
  void prefetch(std::uint64_t hash) const { counts_->by_hash.prefetch(hash); }
  [[nodiscard]] std::size_t bytes() const { return counts_->by_hash.bytes(); }

 private:
  const KeyCounts* counts_;
};

// From the events so far, each counting half as much per half-life. Rather than shrink every old count,
// it gives new events ever more weight, and scales all down before that overflows.
class DecayedFrequencies : public CountsByKey<double> {
 public:
  using Count = double;

  explicit DecayedFrequencies(const JoinSetup& setup) : CountsByKey(setup) {
    constexpr double kDefaultWindows = 4;
    const Age given = setup.parameters.duration("half-life", kForever);
    if (given == 0) throw std::invalid_argument("half-life must be above zero");
    per_time_ = 1 / (given == kForever ? kDefaultWindows * static_cast<double>(setup.config.interval.window())
                                       : static_cast<double>(given));
  }

  template <class Held>
  Count observe(const Arrival& arrival, const Held& held) {
    Clock& clock = clocks_[arrival.side];
    if (arrival.time != clock.latest) {
      double half_lives = static_cast<double>(elapsed(clock.origin, arrival.time)) * per_time_;
      if (half_lives > kMaxHalfLives) [[unlikely]] {
        scale_down(arrival.side, std::exchange(half_lives, 0), held);
        clock.origin = arrival.time;
      }
      clock.latest = arrival.time;
      clock.weight = weight_after(half_lives);
    }
    return add(arrival, clock.weight, held);
  }

  // Whether counts have fallen since the last call, so that remembered ones are no longer lower bounds.
  bool was_scaled_down() { return std::exchange(scaled_down_, false); }

  void serialize(StateArchive& archive) {
    serialize_counts(archive);
    archive(clocks_, last_half_lives_, last_weight_, scaled_down_);
  }

 private:
  static constexpr double kMaxHalfLives = 256;
  static constexpr double kForgotten = 0x1p-512;

  struct Clock {
    Time origin = kEarliest;  // when an event weighed 1
    Time latest = kEarliest;
    double weight = 1;
  };

  // The sides' clocks often agree.
  double weight_after(double half_lives) {
    if (half_lives != last_half_lives_) last_weight_ = std::exp2(last_half_lives_ = half_lives);
    return last_weight_;
  }

  template <class Held>
  [[gnu::noinline]] void scale_down(Side side, double half_lives, const Held& held) {
    scale(side, std::exp2(-half_lives), kForgotten, held);
    scaled_down_ = true;
  }

  PerSide<Clock> clocks_;
  double per_time_ = 0;
  double last_half_lives_ = 0;
  double last_weight_ = 1;
  bool scaled_down_ = false;
};

}  // namespace spillway
