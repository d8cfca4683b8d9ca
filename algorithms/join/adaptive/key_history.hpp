// What is remembered of the keys: when and how often the busiest came on each side, and a tally of many more.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/algorithms/join/adaptive/key_tally.hpp>
#include <spillway/algorithms/join/adaptive/signals.hpp>
#include <spillway/core/support/state_archive.hpp>

namespace spillway::adaptive {

// Its times are an EventClock's.
class KeyHistory {
 public:
  void resize(std::size_t recent_bytes, std::size_t tally_bytes) {
    resize_buckets(buckets_, recent_bytes);
    tally_.resize(tally_bytes);
  }

  void prefetch(std::uint64_t hash) const {
    __builtin_prefetch(&buckets_[bucket_of(hash, buckets_.size())]);
    tally_.prefetch(hash);
  }
  [[nodiscard]] std::size_t bytes() const { return bytes_of(buckets_) + tally_.bytes(); }

  // Of a waiting tuple, which has been added.
  [[nodiscard]] Signals signals(std::uint64_t hash, Side side) const {
    return {rates(hash, other(side), 0), rates(hash, side, 1)};
  }

  [[nodiscard]] std::optional<float> time_since(std::uint64_t hash, Side side) const {
    const Bucket& bucket = buckets_[bucket_of(hash, buckets_.size())];
    const std::size_t way = find_way(bucket.tags, tag_of(hash, side));
    if (way == kWays) return std::nullopt;
    return static_cast<float>(ticks_since(bucket, way)) / kTicksPerWindow;
  }

  // Returns the arrival's signals. It reads all first, since a vector load must wait for a narrower store.
  Signals add(std::uint64_t hash, Side side, double now) {
    tick_ = static_cast<std::uint16_t>(static_cast<std::int64_t>(now * kTicksPerWindow));
    const Spans partners = rates(hash, other(side), 0);
    Bucket& bucket = buckets_[bucket_of(hash, buckets_.size())];
    std::size_t way = find_way(bucket.tags, tag_of(hash, side));
    float recent = 0;
    float lasting = 0;
    if (way < kWays) {
      const Spans faded = faded_counts(bucket, way, 0);
      recent = faded[1];
      lasting = faded[3];
      if (lasting < 2 * KeyTally::kMostCount) tally_.add(hash, side);
    } else {
      way = least_useful(bucket);
      lasting = static_cast<float>(tally_.add(hash, side));
    }
    dither_ += 0x9e3779b9U;
    bucket.tags[way] = tag_of(hash, side);
    bucket.ticks[way] = tick_;
    bucket.recent[way] = pack(recent + 1);
    bucket.lasting[way] = pack(lasting + 1);
    return {partners, Spans{recent, recent, lasting, lasting} * per_count_};
  }

  // Ticks wrap round, so old records are brought forward before they would seem new. It must be called at
  // least once in 256 windows.
  void age_records() {
    constexpr int kHalfLife = static_cast<int>(kLasting * kTicksPerWindow);
    if (static_cast<std::uint16_t>(tick_ - aged_at_) < kHalfLife / 2) return;
    aged_at_ = tick_;
    for (Bucket& bucket : buckets_) {
      for (std::size_t way = 0; way < kWays; ++way) {
        if (ticks_since(bucket, way) < 2 * kHalfLife) continue;
        bucket.ticks[way] = static_cast<std::uint16_t>(bucket.ticks[way] + kHalfLife);
        bucket.lasting[way] = pack(std::max(std::bit_cast<float>(bits_of(bucket.lasting[way])) / 2, 0.5F));
      }
    }
  }

  // `worth` is what a rate of one on each side adds to forecasts, and decides which keys are forgotten.
  void set_scales(double now, const PerSide<Spans>& worth) {
    constexpr float kLeastPast = 0.1F;
    constexpr float kLog2 = 0.6931F;
    constexpr Spans kCounted{kRecent, kRecent, kLasting, kLasting};
    const float past = static_cast<float>(now) + kLeastPast;
    per_count_ = kLog2 / (kCounted * (1 - powers_of_two(-past / kCounted)));
    per_count_[0] *= kRecent / kHalfLives[0];
    PerSide<float> recent;
    PerSide<float> lasting;
    float most = 0;
    for (const Side side : kSides) {
      recent[side] = (worth[side][0] + worth[side][1]) * per_count_[1];
      lasting[side] = (worth[side][2] + worth[side][3]) * per_count_[3];
      most = std::max({most, recent[side], lasting[side]});
    }
    tally_.set_worth(lasting);
    const auto in_steps = [&](float value) {
      const std::int32_t below = std::bit_cast<std::int32_t>(most) - std::bit_cast<std::int32_t>(value);
      return static_cast<std::int16_t>(-std::min(below / ((1 << 23) / kStepsPerOctave), kMostSteps));
    };
    for (const Side side : kSides) {
      recent_worth_[side] = in_steps(recent[side]);
      lasting_worth_[side] = in_steps(lasting[side]);
    }
  }

  void serialize(StateArchive& archive) {
    archive(buckets_, tally_, per_count_, recent_worth_, lasting_worth_, dither_, tick_, aged_at_);
  }

 private:
  // A record has two counts, each of which fades by its half-life, in windows. The other two signals are
  // those counts again, faded faster since the key last came, and so tell a key that has gone quiet.
  static constexpr float kRecent = 0.5F;
  static constexpr float kLasting = 512;
  static constexpr Spans kHalfLives{kRecent / 4, kRecent, 16, kLasting};
  static constexpr float kTicksPerWindow = 32;

  // A count is the sixteen bits of a float that cover 2^-1 to 2^31, to a two-thousandth.
  static constexpr std::int32_t kLeastBits = std::bit_cast<std::int32_t>(0.5F);
  static constexpr unsigned kDroppedBits = 12;
  static constexpr int kCountsPerOctave = 1 << (23 - kDroppedBits);
  // Of the logarithms by which records are compared.
  static constexpr int kStepsPerOctave = 128;
  static constexpr int kMostSteps = 2040;

  struct alignas(64) Bucket {
    Ways tags{};   // the lowest bit is the side
    Ways ticks{};  // of the last arrival, up to which the counts have faded
    Ways recent{};
    Ways lasting{};
  };

  static std::uint16_t tag_of(std::uint64_t hash, Side side) {
    return static_cast<std::uint16_t>((hash >> 42U << 1U) | static_cast<unsigned>(side));
  }
  static std::int32_t bits_of(std::uint16_t count) { return (count << kDroppedBits) + kLeastBits; }
  // Rounding up or down by the dither lets small additions reach a large count.
  [[nodiscard]] std::uint16_t pack(float count) const {
    const auto bits = static_cast<std::uint32_t>(std::bit_cast<std::int32_t>(count) - kLeastBits);
    return static_cast<std::uint16_t>(
        std::min((bits + (dither_ >> (32 - kDroppedBits))) >> kDroppedBits, 0xffffU));
  }
  [[nodiscard]] int ticks_since(const Bucket& bucket, std::size_t way) const {
    return static_cast<std::uint16_t>(tick_ - bucket.ticks[way]);
  }

  [[nodiscard]] Spans faded_counts(const Bucket& bucket, std::size_t way, float left_out) const {
    const auto recent = std::bit_cast<float>(bits_of(bucket.recent[way]));
    const auto lasting = std::bit_cast<float>(bits_of(bucket.lasting[way]));
    const Spans counts = Spans{recent, recent, lasting, lasting} - left_out;
    return (counts > 0 ? counts : 0) * powers_of_two(static_cast<float>(ticks_since(bucket, way)) *
                                                     (-1 / (kTicksPerWindow * kHalfLives)));
  }

  [[nodiscard]] Spans rates(std::uint64_t hash, Side side, float left_out) const {
    const Bucket& bucket = buckets_[bucket_of(hash, buckets_.size())];
    if (const std::size_t way = find_way(bucket.tags, tag_of(hash, side)); way < kWays)
      return faded_counts(bucket, way, left_out) * per_count_;
    const float tallied = static_cast<float>(tally_.count(hash, side)) - left_out;
    return Spans{0, 0, 0, std::max(tallied, 0.0F)} * per_count_;
  }

  // In logarithms, which a count's bits nearly are, by whichever of its two counts is worth more.
  [[nodiscard]] std::size_t least_useful(const Bucket& bucket) const {
    constexpr int kRecentFading = kStepsPerOctave / static_cast<int>(kRecent * kTicksPerWindow);
    constexpr int kLastingTicks = static_cast<int>(kLasting * kTicksPerWindow) / kStepsPerOctave;
    constexpr int kMostTicks = kMostSteps / kRecentFading;
    const auto all = [](const Ways& ways) { return std::bit_cast<UnsignedByWay>(ways); };
    const UnsignedByWay ticks = tick_ - all(bucket.ticks);
    const auto worth = [&](const Ways& counts, UnsignedByWay fading, const PerSide<std::int16_t>& of_one) {
      return std::bit_cast<ByWay>(all(counts) / (kCountsPerOctave / kStepsPerOctave) - fading) +
             ((all(bucket.tags) & 1) != 0 ? ByWay{} + of_one[Side::Right] : ByWay{} + of_one[Side::Left]);
    };
    const ByWay recent =
        worth(bucket.recent, (ticks < kMostTicks ? ticks : kMostTicks) * kRecentFading, recent_worth_);
    const ByWay lasting = worth(bucket.lasting, ticks / kLastingTicks, lasting_worth_);
    return least_way(recent > lasting ? recent : lasting);
  }

  std::vector<Bucket> buckets_{Bucket{}};
  KeyTally tally_;
  Spans per_count_{};
  PerSide<std::int16_t> recent_worth_;  // of a count of one, in steps below the most
  PerSide<std::int16_t> lasting_worth_;
  std::uint32_t dither_ = 0;
  std::uint16_t tick_ = 0;
  std::uint16_t aged_at_ = 0;
};

}  // namespace spillway::adaptive
