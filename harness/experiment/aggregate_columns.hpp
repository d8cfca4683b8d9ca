#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include <spillway/harness/experiment/aggregate_spec.hpp>

namespace spillway {

// Everything that some queries read, each column once, and where a trace then has it.
struct AggregateColumns {
  struct OfQuery {
    std::optional<std::size_t> value{};     // in Trace::numbers
    std::optional<std::size_t> group{};     // in Trace::labels
    std::vector<std::size_t> conditions{};  // in TraceColumns::conditions
  };

  TraceColumns wanted{};
  std::vector<OfQuery> queries{};
  std::optional<std::size_t> source{};
  std::array<std::optional<std::size_t>, kDimensions> quality{};

  [[nodiscard]] std::size_t column_of_condition(std::size_t condition) const {
    return wanted.numbers.size() + condition;
  }
};

AggregateColumns columns_of(const AggregateSpec& spec);

// A tuple's quality, from its value, its window and `number(column)` for its row.
template <class Number>
Quality quality_from(const QualitySpec& spec, const AggregateColumns& columns, double value,
                     const DerivedQuality& derived, Number number) {
  const auto read = [&](const std::optional<QualityInput>& input, std::size_t dimension, double otherwise) {
    if (const std::optional<std::size_t> column = columns.quality.at(dimension)) return number(*column);
    return input ? input->constant + input->share * std::abs(value) : otherwise;
  };
  Quality quality{read(spec.accuracy, 0, 0), read(spec.confidence, 1, derived.confidence),
                  read(spec.completeness, 2, derived.completeness)};
  for (std::size_t at = 0; at < spec.named.size(); ++at)
    quality.named.at(at) = read({}, kBuiltInDimensions + at, 0);
  return quality;
}

}  // namespace spillway
