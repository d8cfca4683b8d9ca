// PROB's rank times one of each tuple's own attributes. The lowest goes; on a tie, the oldest.
#pragma once

#include <cstdint>

#include <spillway/baselines/join/scaled_ranks.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

template <class Frequencies, double Attributes::*Factor>
class ScaledProb : public JoinHooks {
 public:
  explicit ScaledProb(const JoinSetup& setup)
      : frequencies_(setup), ranks_(setup.config), weight_of_(setup.config.weight_of) {}

  void prefetch(std::uint64_t hash) const { frequencies_.prefetch(hash); }

  void observe(const Arrival& arrival, const HeldTuples& held) {
    frequencies_.observe(arrival, held);
    factor_ = arrival.attributes.*Factor;
    if (Factor != &Attributes::weight || weight_of_ == WeightOf::Smaller) return;
    // A tuple whose own weight does not count is worth the mean of those that do.
    if ((arrival.side == Side::Left) == (weight_of_ == WeightOf::Left)) {
      mean_weight_ += (factor_ - mean_weight_) / ++weights_;
    } else {
      factor_ = mean_weight_;
    }
  }

  void admitted(Slot slot, const Arrival& arrival, const HeldTuples& held) {
    ranks_.add(slot, arrival, factor_, held, frequencies_);
  }
  void leaving(Slot slot, Departure /*why*/, const HeldTuples& held) { ranks_.remove(slot, held); }
  Slot victim(Pool pool, const HeldTuples& held) { return ranks_.lowest(pool, held, frequencies_); }
  [[nodiscard]] std::size_t statistics_bytes() const { return frequencies_.bytes() + ranks_.bytes(); }

  void serialize(StateArchive& archive) { archive(frequencies_, ranks_, factor_, mean_weight_, weights_); }

 private:
  Frequencies frequencies_;
  ScaledRanks<Frequencies> ranks_;
  WeightOf weight_of_;
  double factor_ = 1;  // the arrival's
  double mean_weight_ = 1;
  double weights_ = 0;
};

}  // namespace spillway
