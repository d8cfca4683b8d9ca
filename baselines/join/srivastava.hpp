// Drops the tuple whose age promises the fewest results per unit of time; on a tie, the oldest. The age-based
// model of Srivastava and Widom, "Memory-Limited Execution of Windowed Stream Joins" (VLDB 2004), with the
// curve of results by age learned online.
//
// Ranks change with age, so the victim is the lowest of a sample. Each side's oldest and newest tuples always
// take part: where results rise and then fall with age, one of them is the lowest of all.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <spillway/baselines/join/age_learner.hpp>
#include <spillway/baselines/join/rate_floors.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/slot_sampler.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

// Each rank is multiplied by the tuple's `Factor`, if one is named, and divided by its cost.
template <double Attributes::*Factor = nullptr>
class BasicSrivastava : public JoinHooks {
 public:
  static constexpr std::array kParameters{
      ParameterInfo{"sample", ParameterKind::Number, "tuples drawn to find each victim (default 16)"},
      ParameterInfo{"probes", ParameterKind::Number,
                    "arrivals per side followed to learn from (default 256)"}};

  explicit BasicSrivastava(const JoinSetup& setup)
      : config_(setup.config),
        sample_(read_count(setup, "sample", kUsualSample)),
        learner_(setup.config, read_count(setup, "probes", kUsualProbes)),
        sampler_(setup.config) {}

  void observe(const Arrival& arrival, const HeldSides& /*held*/) {
    learner_.observe(arrival);
    ++events_;
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldSides& /*held*/) {
    sampler_.add(slot, arrival.side, floors_.stamp(arrival.time, arrival.side));
    if (!has_factors_) return;
    double& factor = grown_to(factors_, slot) =
        1 / static_cast<double>(config_.cost_of(arrival.attributes.size));
    if constexpr (kIsScaled) factor *= arrival.attributes.*Factor;
  }

  void leaving(Slot slot, Departure /*why*/, const HeldSides& held) {
    sampler_.remove(slot, held[slot].side);
  }

  Slot victim(Pool pool, const HeldSides& held) {
    if (events_ >= next_refresh_) refresh();
    return has_factors_ ? lowest_of_sample<true>(pool, held) : lowest_of_sample<false>(pool, held);
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return learner_.bytes() + sizeof floors_ + sampler_.bytes() + bytes_of(factors_);
  }

  void serialize(StateArchive& archive) {
    archive(learner_, floors_, sampler_, factors_, known_rates_, last_side_, events_, next_refresh_);
  }

 private:
  using Sampler = NotedSampler<RateFloors::Stamp>;

  static constexpr bool kIsScaled = Factor != nullptr;
  static constexpr double kUsualSample = 16;
  static constexpr double kUsualProbes = 256;

  static std::uint64_t read_count(const JoinSetup& setup, std::string_view name, double otherwise) {
    constexpr double kMax = 1e9;
    const double count = setup.parameters.number(name, otherwise);
    if (count < 1 || count > kMax || count != std::floor(count))
      throw std::invalid_argument(std::string(name) + " must be a whole number from 1 to 1e9");
    return static_cast<std::uint64_t>(count);
  }

  struct Ranked {
    Slot slot = kNoSlot;
    double rank = INFINITY;
  };

  struct KnownRate {
    Age age = kForever;
    double rate = 0;
  };

  // Victims mostly have one of a few ages.
  double best_rate(Side side, Age age) {
    KnownRate& known = known_rates_[side][age * 0x9e3779b97f4a7c15U >> 60U];
    if (known.age != age) known = {age, learner_.curve(side).best_rate(age)};
    return known.rate;
  }

  template <bool HasFactors>
  [[gnu::noinline, gnu::flatten]] Slot lowest_of_sample(Pool pool, const HeldSides& held) {
    const Time now = held.now();
    Ranked lowest;
    const auto consider = [&](const Sampler::Entry& drawn) {
      const double factor = HasFactors ? factors_[drawn.slot] : 1;
      // A bound rules out nearly all, for a tenth of the work.
      if (floors_.at(drawn.note, now) * factor > lowest.rank) [[likely]]
        return;
      const HeldTuple& tuple = held[drawn.slot];
      const double rank = best_rate(tuple.side, elapsed(tuple.time, now)) * factor;
      if (rank < lowest.rank || (rank == lowest.rank && tuple.sequence < held[lowest.slot].sequence))
        lowest = {drawn.slot, rank};
    };
    const auto consider_slot = [&](Slot slot, Side side) {
      consider({slot, floors_.stamp(held[slot].time, side)});
    };
    // The last victim's side is the likelier to have the next, and so to rule out more.
    for (const Side side : {last_side_, other(last_side_)}) {
      const TupleList& tuples = held.side(side);
      if (!covers(pool, side) || tuples.size == 0) continue;
      consider_slot(tuples.newest, side);
      if (tuples.size > 1) consider_slot(tuples.oldest, side);
    }
    if (held.size(pool) > sample_) {
      const auto may_matter = [&, bar = static_cast<float>(lowest.rank)](const Sampler::Entry& drawn) {
        if constexpr (HasFactors) return floors_.at(drawn.note, now) * factors_[drawn.slot] <= lowest.rank;
        return floors_.at(drawn.note, now) <= bar;
      };
      sampler_.draw(pool, sample_, may_matter, consider);
    } else {
      for (const Side side : kSides) {
        for (Slot slot = held.side(side).oldest; covers(pool, side) && slot != kNoSlot;
             slot = held[slot].in_side.newer)
          consider_slot(slot, side);
      }
    }
    last_side_ = held[lowest.slot].side;
    return lowest.slot;
  }

  // Often while little is known, and later seldom enough to cost nothing.
  [[gnu::noinline]] void refresh() {
    constexpr std::uint64_t kGrowth = 32;
    constexpr std::uint64_t kMaxEventsBetween = 1024;
    learner_.refresh();
    known_rates_ = {};
    for (const Side side : kSides) floors_.follow(learner_.curve(side), side);
    next_refresh_ = events_ + std::min(events_ / kGrowth + 1, kMaxEventsBetween);
  }

  JoinConfig config_;
  bool has_factors_ = kIsScaled || config_.has_own_sizes();
  std::uint64_t sample_;
  AgeLearner learner_;
  RateFloors floors_{learner_.curve(Side::Left), learner_.curve(Side::Right)};
  Sampler sampler_;
  std::vector<double> factors_;  // by slot
  PerSide<std::array<KnownRate, 16>> known_rates_;
  Side last_side_ = Side::Left;
  std::uint64_t events_ = 0;
  std::uint64_t next_refresh_ = 0;
};

struct Srivastava : BasicSrivastava<> {
  static constexpr JoinPolicyInfo kInfo{.name = "srivastava",
                                        .summary = "drops the age that promises the fewest results",
                                        .parameters = kParameters};
  static constexpr StoreFor<Srivastava> kStore{StoreKind::Counted};
  using BasicSrivastava::BasicSrivastava;

  void serialize(StateArchive& archive) { BasicSrivastava::serialize(archive); }
};

}  // namespace spillway
