// Drops the arrivals that are expected to make the fewest results.
//
// Now, an arrival meets its key's kept partners. Later ones count only if they are kept too, so a key pays
// best when both its sides stay: with L and R tuples to an interval, that makes L × R results for L + R
// arrivals. An arrival is worth the greater of those two figures. Ranking by the other side's frequency alone
// would keep one side of a key and drop its partners.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/algorithms/control/dropper.hpp>

namespace spillway {

class SemanticDropper final : public Dropper {
 public:
  explicit SemanticDropper(const JoinConfig& config)
      : interval_(config.interval),
        length_(static_cast<double>(elapsed(config.interval.lower, config.interval.upper)) + 1),
        seed_(config.seed) {}

  void choose(std::span<const JoinEvent> events, double share, std::vector<std::uint32_t>& kept) override {
    if (events.empty()) return;
    threshold_.set_share(share);
    pass_time(events.back().time);
    for (std::uint32_t at = 0; at < events.size(); ++at) {
      if (at + kPrefetchDistance < events.size())
        __builtin_prefetch(&pair_of(events[at + kPrefetchDistance].hash));
      const JoinEvent& event = events[at];
      Key& key = key_of(event.hash);
      const bool keeps = threshold_.keeps(rank_of(worth_of(key, event), place_of_key(event.hash, seed_)));
      ++key.seen[event.side];
      if (!keeps) continue;
      kept.push_back(at);
      key.held[event.side] = static_cast<float>(still_held(key, event.side, event.time) + 1);
      key.last_kept[event.side] = event.time;
    }
  }

 private:
  static constexpr std::size_t kPairs = 1U << 15U;
  static constexpr std::size_t kPrefetchDistance = 8;
  // A key's rarer side decides its worth, and may come less than once in an interval.
  static constexpr double kIntervalsPerHalving = 64;

  struct Key {
    std::uint32_t tag = 0;
    std::uint32_t halvings = 0;
    PerSide<float> seen;
    PerSide<float> held;  // about how many kept tuples were within reach at last_kept
    PerSide<Time> last_kept;
  };
  using Pair = std::array<Key, 2>;

  Pair& pair_of(std::uint64_t hash) { return pairs_[hash % kPairs]; }

  // A new key takes the place of the less seen of two.
  Key& key_of(std::uint64_t hash) {
    const auto tag = static_cast<std::uint32_t>(hash >> 24U);
    Pair& pair = pair_of(hash);
    for (Key& key : pair) {
      if (key.halvings != halvings_) {
        for (float& seen : key.seen.values)
          seen = std::ldexp(seen, -static_cast<int>(std::min(halvings_ - key.halvings, 64U)));
        key.halvings = halvings_;
      }
      if (key.tag == tag) return key;
    }
    const auto total = [](const Key& key) { return key.seen[Side::Left] + key.seen[Side::Right]; };
    return pair[total(pair[0]) <= total(pair[1]) ? 0 : 1] =
               Key{.tag = tag, .halvings = halvings_, .seen = {}, .held = {}, .last_kept = {}};
  }

  void pass_time(Time now) {
    intervals_ += static_cast<double>(elapsed(std::min(now_.value_or(now), now), now)) / length_;
    now_ = now;
    if (intervals_ < 2 * kIntervalsPerHalving) return;
    intervals_ = kIntervalsPerHalving;
    ++halvings_;
  }

  [[nodiscard]] double still_held(const Key& key, Side side, Time now) const {
    const Age age = elapsed(key.last_kept[side], now);
    const Age reach = interval_.reach(side);
    if (key.held[side] == 0 || !interval_.waits(side) || age > reach) return 0;
    return 1 + (key.held[side] - 1) * (1 - static_cast<double>(age) / (static_cast<double>(reach) + 1));
  }

  // Nothing if it is sure to make no result, and zero if its key has shown none yet.
  [[nodiscard]] std::optional<double> worth_of(const Key& key, const JoinEvent& event) const {
    const double now = still_held(key, other(event.side), event.time);
    const bool has_future = interval_.reach(event.side) > 0 || (interval_.lower == 0 && interval_.upper == 0);
    if (!has_future) return now > 0 ? std::optional(now) : std::nullopt;
    const double left = key.seen[Side::Left];
    const double right = key.seen[Side::Right];
    return left * right > 0 ? std::max(now, left * right / ((left + right) * std::max(intervals_, 1.0)))
                            : now;
  }

  // Keys of unknown worth go by a hash range, so that partners stay together.
  static double rank_of(std::optional<double> worth, double place) {
    // A float's leading bits are its logarithm: sixteen ranks to an octave, from 2^20 down to 2^-20.
    const auto logarithm = [](double value) {
      return std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 19U;
    };
    constexpr double kFirstUnknown = 40 * 16 + 1;
    constexpr double kLast = ShareThreshold::kRanks - 1;
    if (!worth) return kLast + place;
    if (*worth == 0) return kFirstUnknown + place * (kLast - kFirstUnknown);
    return logarithm(0x1p20) - logarithm(std::clamp(*worth, 0x1p-20, 0x1p20)) + place;
  }

  Interval interval_;
  double length_;
  std::uint64_t seed_;
  ShareThreshold threshold_;
  std::vector<Pair> pairs_ = std::vector<Pair>(kPairs);
  std::optional<Time> now_;
  double intervals_ = 0;  // that the counts cover
  std::uint32_t halvings_ = 0;
};

}  // namespace spillway
