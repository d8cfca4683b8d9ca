// The terms in which an aggregate query is stated. docs/aggregates.md defines them.
#pragma once

#include <cstdint>
#include <optional>

#include <spillway/core/quality/quality.hpp>
#include <spillway/core/time.hpp>

namespace spillway {

enum class Function : std::uint8_t { Avg, Sum, Count, Min, Max };

// One figure that is asked of each group and window.
struct Statistic {
  Function function = Function::Avg;   // that of a percentile is Avg
  std::uint32_t column = 0;            // among the reading's values
  std::optional<double> percentile{};  // as a share, so that the median is 0.5

  bool operator==(const Statistic&) const = default;
};

struct Reading {
  Time time = 0;
  double value = 0;
  std::uint32_t group = 0;           // groups and sources are numbered from zero, without large gaps
  std::uint32_t source = 0;          // the series that it belongs to, which lies within one group
  const Quality* quality = nullptr;  // null if unknown; it need only outlast the call that is given it
  // Null for one value that stands for itself alone. Otherwise its weight from earlier sampling, and then
  // each column's value, or NaN where that is empty. `value` is never NaN, and is for samplers that know one
  // column.
  const double* cells = nullptr;

  [[nodiscard]] double prior_weight() const { return cells != nullptr ? cells[0] : 1; }
  [[nodiscard]] double value_in(std::uint32_t column) const {
    return cells != nullptr ? cells[1 + column] : value;
  }
};

// How the kept tuples were chosen, which decides how sure an answer is.
enum class Design : std::uint8_t {
  Independent,  // each by its own draw, or no less surely than that
  Spread,       // evenly over each group's pane, so that a smooth change costs little
  Held,         // as corners of a series of steps; there is no interval
  Linear,       // as corners of a series of straight lines; there is no interval
};

// The lines along which a spread design may space a group's tuples, each independently of the others.
inline constexpr std::uint8_t kLines = 4;
// In place of a line, for tuples that were chosen to keep the sample's sums close to the true ones, and for
// those spaced in time because that has been seen to err less still.
inline constexpr std::uint8_t kEvenLine = 254;
inline constexpr std::uint8_t kBalancedLine = 255;

constexpr bool rebuilds_series(Design design) { return design == Design::Held || design == Design::Linear; }

// One group's result in one window.
struct Answer {
  Time window = 0;  // its start
  std::uint32_t group = 0;
  std::uint64_t kept = 0;  // the tuples that it rests on
  double count = 0;        // the tuples that those stand for
  double value = 0;
  std::optional<double> margin{};  // half the width of the 95% sampling interval
  Quality quality{};               // in the answer's unit, with the sampling error added to its confidence
  // The interval's ends, where there is a margin. A percentile's lie unevenly about the value.
  double low = 0;
  double high = 0;
  std::uint32_t statistic = 0;  // its place among those that were asked for
  std::uint64_t seen =
      0;  // the tuples that came, if they were counted. The value is NaN if none of them counts
};

}  // namespace spillway
