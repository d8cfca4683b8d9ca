// Learns each side's results by age from probes: a random sample of arrivals, whose key hash and time are
// followed until they expire, whatever becomes of the tuple. Learning from the held tuples instead would see
// nothing of the ages at which a policy has stopped holding them, and so could never change its mind.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <spillway/baselines/join/age_curve.hpp>
#include <spillway/core/join/policy.hpp>
#include <spillway/core/support/bytes.hpp>
#include <spillway/core/support/random.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway {

class AgeLearner {
 public:
  // On a steady stream, about `probes` are alive on each side.
  AgeLearner(const JoinConfig& config, std::uint64_t probes)
      : interval_(config.interval),
        first_age_(config.step == StepRule::Tick ? 1 : 0),
        wanted_probes_(probes),
        random_(derive_seed(config.seed, 1)),
        sides_{{Record{AgeCurve(lifetime(Side::Left))}, Record{AgeCurve(lifetime(Side::Right))}}} {}

  [[nodiscard]] const AgeCurve& curve(Side side) const { return sides_[side].curve; }
  [[nodiscard]] std::size_t bytes() const { return sizeof(sides_) + probes_.bytes() + bytes_of(weights_); }

  void observe(const Arrival& arrival) {
    if (arrival.time != probes_.now()) advance_to(arrival.time);
    const KeySlot key = probes_.find_hash(arrival.hash);
    count_results(key, other(arrival.side));
    if (interval_.waits(arrival.side)) maybe_follow(arrival, key);
  }

  // Brings the curves up to date, at the cost of a pass over the probes.
  void refresh() {
    for (const Side side : kSides) sides_[side].curve.set_rates(rates(side));
  }

  void serialize(StateArchive& archive) { archive(random_, sides_, probes_, weights_); }

 private:
  // Each count is of the tuples that the probes stand for.
  struct Record {
    AgeCurve curve;
    AgeCurve::ByBin results{};
    std::uint64_t alive = 0;
    std::uint64_t expired = 0;
  };

  [[nodiscard]] Age lifetime(Side side) const { return interval_.reach(side) + 1 - first_age_; }

  void advance_to(Time time) {
    probes_.set_now(time);
    for (const Side side : kSides) {
      const TupleList& probes = probes_.side(side);
      while (probes.size > 0 && probes_.age(probes.oldest) > interval_.reach(side)) {
        sides_[side].alive -= weights_[probes.oldest];
        sides_[side].expired += weights_[probes.oldest];
        probes_.remove(probes.oldest);
      }
    }
  }

  void count_results(KeySlot key, Side side) {
    Record& record = sides_[side];
    const Age least = std::max(interval_.delay(side), first_age_);
    for (Slot probe = probes_.group(key, side).oldest; probe != kNoSlot && probes_.age(probe) >= least;
         probe = probes_[probe].in_group.newer) {
      record.results[record.curve.bin_of(probes_.age(probe) - first_age_)] +=
          static_cast<double>(weights_[probe]);
    }
  }

  // A probe taken with a chance of 1/n counts n times, so that bursts weigh as much as they should.
  void maybe_follow(const Arrival& arrival, KeySlot key) {
    Record& record = sides_[arrival.side];
    const std::uint64_t one_in = record.alive / wanted_probes_ + 1;
    if (random_.below(one_in) != 0) return;
    const Slot probe =
        probes_.add(key == kNoSlot ? probes_.add_key(arrival.hash) : key, arrival.side, arrival.sequence);
    grown_to(weights_, probe) = one_in;
    record.alive += one_in;
  }

  // The time that tuples have spent in each bin. A young probe says nothing of the ages ahead of it.
  [[nodiscard]] AgeCurve::ByBin time_spent(Side side) const {
    const AgeCurve& curve = sides_[side].curve;
    AgeCurve::ByBin spent{};
    auto past = static_cast<double>(sides_[side].expired);  // the tuples that have been through a bin
    Slot probe = probes_.side(side).oldest;
    for (std::size_t bin = curve.bins(); bin-- > 0;) {
      spent[bin] = past * static_cast<double>(curve.width_of(bin));
      for (; probe != kNoSlot; probe = probes_[probe].in_side.newer) {
        const Age lived = probes_.age(probe) + 1 - first_age_;
        if (lived <= curve.start_of(bin)) break;
        const auto weight = static_cast<double>(weights_[probe]);
        spent[bin] += weight * static_cast<double>(lived - curve.start_of(bin));
        past += weight;
      }
    }
    return spent;
  }

  // Ages that no probe has reached yet get the mean rate, or before any result one result per lifetime.
  [[nodiscard]] AgeCurve::ByBin rates(Side side) const {
    const auto& [curve, results, alive, expired] = sides_[side];
    const AgeCurve::ByBin spent = time_spent(side);
    double all_results = 0;
    double all_spent = 0;
    for (std::size_t bin = 0; bin < curve.bins(); ++bin) {
      all_results += results[bin];
      all_spent += spent[bin];
    }
    AgeCurve::ByBin rates{};
    for (std::size_t bin = 0; bin < curve.bins(); ++bin) {
      if (spent[bin] > 0) {
        rates[bin] = results[bin] / spent[bin];
      } else if (curve.start_of(bin + 1) + first_age_ > interval_.delay(side)) {
        rates[bin] = all_results > 0 ? all_results / all_spent : 1 / static_cast<double>(curve.lifetime());
      }
    }
    return rates;
  }

  Interval interval_;
  Age first_age_;  // at which results cost memory, and from which the curves count: a tick's own are free
  std::uint64_t wanted_probes_;
  Random random_;
  PerSide<Record> sides_;
  HeldTuples probes_;
  std::vector<std::uint64_t> weights_;  // by probe
};

}  // namespace spillway
