// Four candidate samples, side by side in a vector register.
#pragma once

#include <bit>
#include <cstdint>

namespace spillway::balanced {

inline constexpr std::int32_t kCandidates = 4;

using PerCandidate [[gnu::vector_size(4 * kCandidates)]] = float;
using Ranks [[gnu::vector_size(4 * kCandidates)]] = std::int32_t;  // or masks

inline constexpr Ranks kInOrder{0, 1, 2, 3};

// A mask of the `count` lowest scores.
inline Ranks lowest(PerCandidate scores, std::int32_t count) {
  // Each candidate's number replaces its score's last bits, so that no two are equal.
  const auto keys = std::bit_cast<PerCandidate>((std::bit_cast<Ranks>(scores) & -kCandidates) | kInOrder);
  const Ranks beaten = (keys > PerCandidate{keys[1], keys[2], keys[3], keys[0]}) +
                       (keys > PerCandidate{keys[2], keys[3], keys[0], keys[1]});
  // A comparison that holds is -1.
  return beaten > -count - (keys > PerCandidate{keys[3], keys[0], keys[1], keys[2]});
}

inline PerCandidate where(Ranks mask, float amount) {
  return std::bit_cast<PerCandidate>(mask & std::bit_cast<std::int32_t>(amount));
}

// Turns each tuple's probability into a whole number of candidates that take it. From a random start, that is
// right on average, and the numbers add up as the probabilities do.
class Takers {
 public:
  Takers() = default;
  explicit Takers(std::uint64_t random) : rest_(random & kFraction) {}

  std::int32_t next(double probability) {
    const std::uint64_t sum =
        rest_ + static_cast<std::uint64_t>(static_cast<std::int64_t>(probability * kAll));
    rest_ = sum & kFraction;
    return static_cast<std::int32_t>(sum >> kPoint);
  }

 private:
  static constexpr unsigned kPoint = 60;
  static constexpr std::uint64_t kFraction = (std::uint64_t{1} << kPoint) - 1;
  static constexpr double kAll = kCandidates * 0x1p60;

  std::uint64_t rest_ = 0;
};

}  // namespace spillway::balanced
