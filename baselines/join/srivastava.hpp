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
#include <spillway/core/join/policy.hpp>
#include <spillway/core/join/slot_sampler.hpp>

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

  void prefetch(std::uint64_t hash) const { learner_.prefetch(hash); }

  void observe(const Arrival& arrival, const HeldTuples& /*held*/) {
    learner_.observe(arrival);
    ++events_;
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& /*held*/) {
    sampler_.add(slot, arrival.side);
    if (!has_factors_) return;
    double& factor = grown_to(factors_, slot) =
        1 / static_cast<double>(config_.cost_of(arrival.attributes.size));
    if constexpr (kIsScaled) factor *= arrival.attributes.*Factor;
  }

  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) {
    sampler_.remove(slot, held[slot].side);
  }

  Slot victim(Pool pool, const HeldTuples& held) {
    if (events_ >= next_refresh_) refresh();
    Slot lowest = kNoSlot;
    double lowest_rank = INFINITY;
    const auto consider = [&](Slot slot) {
      double rank = learner_.curve(held[slot].side).best_rate(held.age(slot));
      if (has_factors_) rank *= factors_[slot];
      if (rank < lowest_rank || (rank == lowest_rank && held[slot].sequence < held[lowest].sequence)) {
        lowest = slot;
        lowest_rank = rank;
      }
    };
    const bool takes_all = held.size(pool) <= sample_;
    for (const Side side : kSides) {
      const TupleList& tuples = held.side(side);
      if (!covers(pool, side) || tuples.size == 0) continue;
      for (Slot slot = tuples.oldest; slot != tuples.newest; slot = held[slot].in_side.newer) {
        consider(slot);
        if (!takes_all) break;
      }
      consider(tuples.newest);
    }
    for (std::uint64_t drawn = 0; !takes_all && drawn < sample_; ++drawn) consider(sampler_.draw(pool));
    return lowest;
  }

  [[nodiscard]] std::size_t statistics_bytes() const {
    return learner_.bytes() + sampler_.bytes() + bytes_of(factors_);
  }

 private:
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

  // Often while little is known, and later seldom enough to cost nothing.
  [[gnu::noinline]] void refresh() {
    constexpr std::uint64_t kGrowth = 32;
    constexpr std::uint64_t kMaxEventsBetween = 1024;
    learner_.refresh();
    next_refresh_ = events_ + std::min(events_ / kGrowth + 1, kMaxEventsBetween);
  }

  JoinConfig config_;
  bool has_factors_ = kIsScaled || config_.has_own_sizes();
  std::uint64_t sample_;
  AgeLearner learner_;
  SlotSampler sampler_;
  std::vector<double> factors_;  // by slot
  std::uint64_t events_ = 0;
  std::uint64_t next_refresh_ = 0;
};

struct Srivastava : BasicSrivastava<> {
  static constexpr JoinPolicyInfo kInfo{.name = "srivastava",
                                        .summary = "drops the age that promises the fewest results",
                                        .parameters = kParameters};
  using BasicSrivastava::BasicSrivastava;
};

}  // namespace spillway
