// The terms in which an aggregate query is stated. docs/aggregates.md defines them.
#pragma once

#include <cstdint>
#include <optional>

#include <spillway/core/quality/quality.hpp>
#include <spillway/core/time.hpp>

namespace spillway {

enum class Function : std::uint8_t { Avg, Sum, Count, Min, Max };

struct Reading {
  Time time = 0;
  double value = 0;
  std::uint32_t group = 0;           // groups and sources are numbered from zero, without large gaps
  std::uint32_t source = 0;          // the series that it belongs to, which lies within one group
  const Quality* quality = nullptr;  // null if unknown; it need only outlast the call that is given it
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
};

}  // namespace spillway
