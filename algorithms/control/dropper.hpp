// What goes when a join lacks time rather than memory: some arrivals, before the join sees them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <spillway/algorithms/control/share_threshold.hpp>
#include <spillway/core/join/batch_join.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {

class Dropper {
 public:
  Dropper() = default;
  Dropper(const Dropper&) = delete;
  Dropper& operator=(const Dropper&) = delete;
  virtual ~Dropper() = default;

  // Appends the indices of about this share of the events.
  virtual void choose(std::span<const JoinEvent> events, double share, std::vector<std::uint32_t>& kept) = 0;
};

// Each arrival by its own draw. A result needs two, so a share p keeps p² of them.
class RandomDropper final : public Dropper {
 public:
  explicit RandomDropper(const JoinConfig& config) : random_(config.seed) {}

  void choose(std::span<const JoinEvent> events, double share, std::vector<std::uint32_t>& kept) override {
    for (std::uint32_t at = 0; at < events.size(); ++at) {
      if (share >= 1 || random_.unit() < share) kept.push_back(at);
    }
  }

 private:
  Random random_;
};

// Where a key lies on [0, 1). Mixing makes that independent of its partition.
inline double place_of_key(std::uint64_t hash, std::uint64_t seed) { return Random(hash ^ mix(seed)).unit(); }

// A hash range of the keys, wide enough to hold the share. Partners stay together, so a share p keeps about
// p.
class KeyDropper final : public Dropper {
 public:
  explicit KeyDropper(const JoinConfig& config) : seed_(config.seed) {}

  void choose(std::span<const JoinEvent> events, double share, std::vector<std::uint32_t>& kept) override {
    threshold_.set_share(share);
    for (std::uint32_t at = 0; at < events.size(); ++at) {
      if (threshold_.keeps(place_of_key(events[at].hash, seed_) * ShareThreshold::kRanks)) kept.push_back(at);
    }
  }

 private:
  std::uint64_t seed_;
  ShareThreshold threshold_;
};

}  // namespace spillway
