// What a tuple's next result is worth to the archive metric, which counts the tuples that meet all of their
// partners. A result can complete two: the tuple itself, if it has missed no partner and stays to its last;
// and the partner, if no tuple that it should also meet was shed.
#pragma once

#include <optional>
#include <vector>

#include <spillway/algorithms/join/adaptive/learner.hpp>

namespace spillway::adaptive {

class ArchiveWorth {
 public:
  explicit ArchiveWorth(const JoinConfig& config)
      : interval_(config.interval),
        step_(config.interval.window() / kStepsPerWindow + 1),
        shed_(entries_for(config)) {}

  void observe(const Arrival& arrival) {
    now_ = arrival.time;
    grown_to(has_missed_, kNoSlot) = age_of_shed(arrival.hash, other(arrival.side)) ? 1 : 0;
  }

  void admitted(Slot slot) {
    grown_to(has_missed_, slot);
    has_missed_[slot] = has_missed_[kNoSlot];
  }

  void note_shed(std::uint64_t hash, Side side, Age age) {
    const std::optional<Age> known = age_of_shed(hash, side);
    if (known && *known <= age) return;
    shed_[place_of(hash, side)] = {tag_of(hash), steps_at(static_cast<Age>(now_) - age)};
  }

  // Of the tuple in that slot, or of the arrival. Its own completion takes all of its results, and a
  // partner's all of its company, so each has only a share in those.
  [[nodiscard]] float of(Slot slot, const Profile& tuple, const Outlook& outlook,
                         const Lifetime& life) const {
    // Partners miss a shed tuple for as long as it would have lived.
    float unspoilt = 1;
    if (const std::optional<Age> shed_age = age_of_shed(tuple.hash, tuple.side)) {
      const float age = life.share_of(tuple.age, 0);
      unspoilt = std::clamp((life.share_of(*shed_age, 0) - age) / std::max(1 - age, 1e-3F), 0.0F, 1.0F);
    }
    return (has_missed_[slot] != 0 ? 0 : 1 / (1 + outlook.further_results)) +
           unspoilt / (1 + outlook.company);
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(shed_, has_missed_); }
  void serialize(StateArchive& archive) { archive(shed_, has_missed_, now_); }

 private:
  static constexpr Age kStepsPerWindow = 4096;

  // The newest shed tuple of a side and key. Another may take its place.
  struct Shed {
    std::uint32_t tag = 0;
    std::uint32_t arrived = 0;  // in steps, which wrap round
  };

  static std::size_t entries_for(const JoinConfig& config) {
    constexpr std::size_t kUsual = 1U << 15U;
    constexpr std::size_t kMostTuples = 1U << 20U;
    if (config.budget) return std::min(*config.budget / 256, kUsual + 8 * kMostTuples) + 1;
    return kUsual + (config.limits_bytes() || config.memory == kUnlimited
                         ? 0
                         : 8 * std::min(config.memory, kMostTuples));
  }

  static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash) | 1U; }
  [[nodiscard]] std::size_t place_of(std::uint64_t hash, Side side) const {
    return scale_to(mix(hash + static_cast<unsigned>(side)), shed_.size());
  }
  [[nodiscard]] std::uint32_t steps_at(Age time) const {
    return static_cast<std::uint32_t>(elapsed(kEarliest, static_cast<Time>(time)) / step_);
  }

  // If it would still be held.
  [[nodiscard]] std::optional<Age> age_of_shed(std::uint64_t hash, Side side) const {
    const Shed& shed = shed_[place_of(hash, side)];
    if (shed.tag != tag_of(hash)) return std::nullopt;
    const Age steps = steps_at(static_cast<Age>(now_)) - shed.arrived;
    return steps <= interval_.reach(side) / step_ ? std::optional(steps * step_) : std::nullopt;
  }

  Interval interval_;
  Age step_;
  std::vector<Shed> shed_;
  std::vector<std::uint8_t> has_missed_;  // by slot, with the arrival's first
  Time now_ = 0;
};

}  // namespace spillway::adaptive
