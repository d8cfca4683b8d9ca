#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include <spillway/harness/query/aggregate_spec.hpp>

namespace spillway {

// Everything that some queries read, each column once, and where batches and the trace then have it.
struct AggregateRoles {
  struct OfQuery {
    RoleSlot value{};
    RoleSlot group{};
    std::vector<std::size_t> conditions{};
  };

  TraceSpec trace{};  // the specification's, with these roles
  std::vector<OfQuery> queries{};
  RoleSlot source{};
  std::array<RoleSlot, kDimensions> quality{};
};

inline AggregateRoles roles_of(const AggregateSpec& spec) {
  AggregateRoles found{spec.trace};
  Roles roles = spec.trace.sources.at(0).roles;
  for (const QuerySpec& query : spec.queries) {
    AggregateRoles::OfQuery& slots = found.queries.emplace_back();
    slots.value = roles.add(role::kValue, query.value);
    slots.group = roles.add(role::kGroup, query.group);
    for (const Filter& filter : query.where)
      slots.conditions.push_back(
          roles.add(role::kCondition, {{filter.column}, message("the where of `queries`")}, filter)
              .value_or(0));
  }
  found.source = roles.add(role::kSource, spec.source);

  const QualitySpec& quality = spec.quality;
  const auto add = [&](const Role& role, const std::optional<QualityInput>& input) {
    return input ? roles.add(role, input->column) : RoleSlot{};
  };
  found.quality = {add(role::kAccuracy, quality.accuracy), add(role::kConfidence, quality.confidence),
                   add(role::kCompleteness, quality.completeness)};
  for (std::size_t at = 0; at < quality.named.size(); ++at)
    found.quality.at(kBuiltInDimensions + at) = roles.add(role::kQuality, quality.named[at]);
  // A row with no value needs no quality.
  const RoleSlot value = found.queries.front().value;
  if (std::ranges::all_of(found.queries, [&](const auto& query) { return query.value == value; }))
    roles.excuse = value;

  for (SourceSpec& source : found.trace.sources) source.roles = roles;
  const auto windowed =
      std::ranges::find_if(spec.queries, [](const QuerySpec& query) { return query.every.has_value(); });
  found.trace.window =
      (windowed != spec.queries.end() ? windowed->every : quality.cadence).value_or(Duration{});
  if (windowed != spec.queries.end()) found.trace.jump.width = windowed->over.value_or(found.trace.window);
  return found;
}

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
