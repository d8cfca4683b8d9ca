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

  void add(std::uint64_t hash, Side side, double now) {
    tick_ = static_cast<std::uint16_t>(static_cast<std::int64_t>(now * kTicksPerWindow));
    const unsigned tallied = tally_.add(hash, side, lasting_worth_);
    Bucket& bucket = buckets_[bucket_of(hash, buckets_.size())];
    std::size_t way = find_way(bucket.tags, tag_of(hash, side));
    float recent = 1;
    auto lasting = static_cast<float>(tallied + 1);
    if (way < kWays) {
      const Spans faded = faded_counts(bucket, way, 0);
      recent = faded[1] + 1;
      lasting = faded[3] + 1;
    } else {
      way = least_useful(bucket);
    }
    dither_ += 0x9e3779b9U;
    bucket.tags[way] = tag_of(hash, side);
    bucket.ticks[way] = tick_;
    bucket.recent[way] = pack(recent);
    bucket.lasting[way] = pack(lasting);
  }

  // `worth` is what a rate of one on each side adds to forecasts, and decides which keys are forgotten.
  void set_scales(double now, const PerSide<Spans>& worth) {
    constexpr float kLeastPast = 0.1F;
    constexpr float kLog2 = 0.6931F;
    constexpr Spans kCounted{kRecent, kRecent, kLasting, kLasting};
    const float past = static_cast<float>(now) + kLeastPast;
    per_count_ = kLog2 / (kCounted * (1 - powers_of_two(-past / kCounted)));
    per_count_[0] *= kRecent / kHalfLives[0];
    for (const Side side : kSides) {
      recent_worth_[side] = (worth[side][0] + worth[side][1]) * per_count_[1];
      lasting_worth_[side] = (worth[side][2] + worth[side][3]) * per_count_[3];
    }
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

  [[nodiscard]] std::size_t least_useful(const Bucket& bucket) const {
    const auto [recent_left, recent_right] = recent_worth_.values;
    const auto [lasting_left, lasting_right] = lasting_worth_.values;
    return least_way([&, recent = std::array{recent_left, recent_right},
                      lasting = std::array{lasting_left, lasting_right}](std::size_t way) {
      // Subtracting from a float's bits fades it nearly as it should.
      const auto faded = [&](std::uint16_t count, float half_life) {
        const auto ticks_per_half = static_cast<int>(half_life * kTicksPerWindow);
        return std::bit_cast<float>(bits_of(count) - std::min(ticks_since(bucket, way), 16 * ticks_per_half) *
                                                         ((1 << 23) / ticks_per_half));
      };
      const auto right = static_cast<float>(bucket.tags[way] & 1);
      return faded(bucket.recent[way], kRecent) * (recent[0] * (1 - right) + recent[1] * right) +
             faded(bucket.lasting[way], kLasting) * (lasting[0] * (1 - right) + lasting[1] * right);
    });
  }

  std::vector<Bucket> buckets_{Bucket{}};
  KeyTally tally_;
  Spans per_count_{};
  PerSide<float> recent_worth_;
  PerSide<float> lasting_worth_;
  std::uint32_t dither_ = 0;
  std::uint16_t tick_ = 0;
};

}  // namespace spillway::adaptive
