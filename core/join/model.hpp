// The terms in which a bounded interval join is stated. docs/joins.md defines them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include <spillway/core/time.hpp>

namespace spillway {

enum class Side : std::uint8_t { Left, Right };
inline constexpr std::array kSides{Side::Left, Side::Right};

constexpr Side other(Side side) { return static_cast<Side>(static_cast<unsigned>(side) ^ 1U); }

template <class Value>
struct PerSide {
  std::array<Value, 2> values{};

  bool operator==(const PerSide&) const = default;
  constexpr Value& operator[](Side side) { return values[static_cast<std::size_t>(side)]; }
  constexpr const Value& operator[](Side side) const { return values[static_cast<std::size_t>(side)]; }

  // For a StateArchive, which copies plain values by itself.
  template <class Archive>
  requires(!std::is_trivially_copy_constructible_v<Value>) void serialize(Archive& archive) {
    archive(values);
  }
};

// Equal keys match when lower <= right time - left time <= upper.
struct Interval {
  Time lower = 0;
  Time upper = 0;

  // Whether a tuple of this side can match a partner that is not earlier than itself.
  [[nodiscard]] constexpr bool waits(Side side) const { return side == Side::Left ? upper >= 0 : lower <= 0; }

  // The greatest age at which a waiting tuple matches.
  [[nodiscard]] constexpr Age reach(Side side) const {
    if (!waits(side)) return 0;
    return side == Side::Left ? elapsed(0, upper) : elapsed(lower, 0);
  }

  // The least age at which a waiting tuple matches. It is above zero on one side at most, and then the
  // other side does not wait.
  [[nodiscard]] constexpr Age delay(Side side) const {
    if (side == Side::Left) return lower > 0 ? elapsed(0, lower) : 0;
    return upper < 0 ? elapsed(upper, 0) : 0;
  }

  // The W of the smallest window |difference| < W that covers the interval.
  [[nodiscard]] constexpr Age window() const { return std::max(reach(Side::Left), reach(Side::Right)) + 1; }
};

// The memory limit applies after each event, or after all events of one time.
enum class StepRule : std::uint8_t { Tuple, Tick };
// Both sides draw on one pool, or each has half.
enum class Split : std::uint8_t { Shared, Even };

// The tuples that compete for one limit.
enum class Pool : std::uint8_t { Left, Right, Both };

constexpr Pool pool_of(Side side) { return static_cast<Pool>(side); }
constexpr bool covers(Pool pool, Side side) { return pool != pool_of(other(side)); }

inline constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

// The part of `total` that falls to one of `parts` takers; the first ones take the remainder.
constexpr std::size_t even_share(std::size_t total, std::size_t parts, std::size_t index) {
  return total / parts + (index < total % parts ? 1 : 0);
}

// A left tuple joins every partner, or only its first and then leaves.
enum class Match : std::uint8_t { All, First };
// The sides whose tuples are reported if they make no pair.
enum class Outer : std::uint8_t { None, Left, Right, Full };
// Whose weight a result counts.
enum class WeightOf : std::uint8_t { Smaller, Left, Right };

constexpr bool keeps(Outer outer, Side side) {
  return outer == Outer::Full || outer == (side == Side::Left ? Outer::Left : Outer::Right);
}

// What a footprint allows for the operator's tables and the allocator's waste, beside the tuples' own bytes.
// A test holds the live filter's heap to them.
inline constexpr std::size_t kBytesPerTuple = 112;
inline constexpr std::size_t kBytesPerKey = 96;

// An outer join also notes when each key last met.
constexpr std::size_t bytes_per_key(Outer outer) { return kBytesPerKey + (outer == Outer::None ? 0 : 32); }

struct JoinConfig {
  Interval interval;
  std::size_t memory = kUnlimited;  // the most tuples held from one step to the next
  StepRule step = StepRule::Tuple;
  Split split = Split::Shared;
  std::uint64_t seed = 1;
  // With either of these, tuples have sizes. kUnlimited only counts them.
  std::optional<std::size_t> bytes{};   // the most that the held tuples' sizes come to
  std::optional<std::size_t> budget{};  // the most footprint: those, the operator's bytes and the policy's
  std::size_t row_bytes = 0;            // if not 0, every tuple's size
  Match match = Match::All;
  Outer outer = Outer::None;
  WeightOf weight_of = WeightOf::Smaller;

  [[nodiscard]] constexpr bool limits_bytes() const { return bytes || budget; }
  [[nodiscard]] constexpr bool counts_bytes() const { return limits_bytes() || row_bytes > 0; }
  // An inner join of all pairs, with one pool of tuples and a step for each.
  [[nodiscard]] constexpr bool is_plain() const {
    return step == StepRule::Tuple && split == Split::Shared && match == Match::All && outer == Outer::None &&
           !counts_bytes();
  }
  [[nodiscard]] constexpr bool has_own_sizes() const { return limits_bytes() && row_bytes == 0; }
  // What a policy that ranks by expected results divides them by.
  [[nodiscard]] constexpr std::size_t cost_of(std::size_t size) const {
    return has_own_sizes() ? std::max<std::size_t>(size + (budget ? kBytesPerTuple : 0), 1) : 1;
  }
};

// What a tuple may carry for the policies that ask. The operator stores only its size.
struct Attributes {
  double weight = 1;
  double completeness = 1;
  std::uint64_t class_hash = 0;
  std::size_t size = 1;           // in bytes
  std::size_t waiting_bytes = 0;  // the footprint of the rows that still wait to be put in order
};

// Why a tuple left: nothing could match it any more, as after a first match, or it was dropped.
enum class Departure : std::uint8_t { Expired, Shed };

// One event of a stored trace, whose keys are numbered from zero.
struct TraceEvent {
  Time time;
  std::uint32_t key;
  Side side;
};
static_assert(sizeof(TraceEvent) == 16);

}  // namespace spillway
