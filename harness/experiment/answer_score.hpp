// How a sampler's answers compare with the exact ones. docs/aggregates.md defines each measure.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <spillway/harness/experiment/aggregate_job.hpp>

namespace spillway {

enum class Measure : std::uint8_t {
  Kept,
  Error,
  Bias,
  RelativeError,
  Missing,
  Coverage,
  Width,
  CoverageOfFive,
  WidthOfFive,
  Alpha,
  ThetaGain,
  Work,
  NsPerEvent,
};

// The fields of a result, in the order above.
inline constexpr std::array kMeasureNames{"kept",          "error",    "bias",       "relative_error",
                                          "missing",       "coverage", "width",      "coverage_of_five",
                                          "width_of_five", "alpha",    "theta_gain", "work",
                                          "ns_per_event"};

template <class Value>
struct ByMeasure {
  std::array<Value, kMeasureNames.size()> values{};

  Value& operator[](Measure measure) { return values.at(static_cast<std::size_t>(measure)); }
  const Value& operator[](Measure measure) const { return values.at(static_cast<std::size_t>(measure)); }
};

struct AnswerScore {
  ByMeasure<std::optional<double>> measures{};
  std::uint64_t intervals = 0;
  std::uint64_t intervals_that_hold = 0;
};

// The measures that the answers alone give. The exact ones are sorted, and it sorts the others.
AnswerScore compare_answers(std::span<const Answer> exact_answers, std::vector<Answer>& answers);

// Those, and the measures of what was kept. Theta's gain needs the log to list what was kept.
AnswerScore score_answers(const Query& query, AggregateLog& log, std::uint64_t kept);

// What keeping the best share in hindsight would gain. Nothing without quality.
std::optional<double> best_theta_gain(const Query& query, double rate);

}  // namespace spillway
