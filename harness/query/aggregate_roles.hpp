#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include <spillway/harness/query/aggregate_spec.hpp>

namespace spillway {

// Everything that some queries read, each column once, and where batches and the trace then have it.
struct AggregateRoles {
  struct OfQuery {
    std::vector<std::size_t> values{};
    std::vector<std::size_t> truths{};
    RoleSlot group{};
    std::vector<std::size_t> conditions{};
  };

  TraceSpec trace{};  // the specification's, with these roles
  std::vector<OfQuery> queries{};
  RoleSlot source{};
  RoleSlot prior_weight{};
  std::array<RoleSlot, kDimensions> quality{};
};

AggregateRoles roles_of(const AggregateSpec& spec);

// A tuple's quality, from its value, its window and `number(slot)` for its row.
template <class Number>
Quality quality_from(const QualitySpec& spec, const AggregateRoles& roles, double value,
                     const DerivedQuality& derived, Number number) {
  const auto read = [&](const std::optional<QualityInput>& input, std::size_t dimension, double otherwise) {
    if (const RoleSlot slot = roles.quality.at(dimension)) return number(*slot);
    return input ? input->constant + input->share * std::abs(value) : otherwise;
  };
  Quality quality{read(spec.accuracy, 0, 0), read(spec.confidence, 1, derived.confidence),
                  read(spec.completeness, 2, derived.completeness)};
  for (std::size_t at = 0; at < spec.named.size(); ++at)
    quality.named.at(at) = read({}, kBuiltInDimensions + at, 0);
  return quality;
}

}  // namespace spillway
