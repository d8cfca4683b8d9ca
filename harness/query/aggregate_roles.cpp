#include <algorithm>

#include <spillway/harness/query/aggregate_roles.hpp>

namespace spillway {

AggregateRoles roles_of(const AggregateSpec& spec) {
  AggregateRoles found{spec.trace};
  Roles roles = spec.trace.sources.at(0).roles;
  for (const QuerySpec& query : spec.queries) {
    AggregateRoles::OfQuery& slots = found.queries.emplace_back();
    for (const ColumnSelector& value : query.values)
      slots.values.push_back(roles.add(role::kValue, value).value_or(0));
    for (const ColumnSelector& truth : query.truths)
      slots.truths.push_back(roles.add(role::kTruth, truth).value_or(0));
    slots.group = roles.add(role::kGroup, query.group);
    for (const Filter& filter : query.where)
      slots.conditions.push_back(
          roles.add(role::kCondition, {{filter.column}, message("the where of `queries`")}, filter)
              .value_or(0));
  }
  found.source = roles.add(role::kSource, spec.source);
  found.prior_weight = roles.add(role::kPriorWeight, spec.prior_weight);

  const QualitySpec& quality = spec.quality;
  const auto add = [&](const Role& role, const std::optional<QualityInput>& input) {
    return input ? roles.add(role, input->column) : RoleSlot{};
  };
  found.quality = {add(role::kAccuracy, quality.accuracy), add(role::kConfidence, quality.confidence),
                   add(role::kCompleteness, quality.completeness)};
  for (std::size_t at = 0; at < quality.named.size(); ++at)
    found.quality.at(kBuiltInDimensions + at) = roles.add(role::kQuality, quality.named[at]);
  // A row with no value needs no quality.
  const std::vector<std::size_t>& values = found.queries.front().values;
  if (values.size() == 1 &&
      std::ranges::all_of(found.queries, [&](const auto& query) { return query.values == values; }))
    roles.excuse = values[0];

  for (SourceSpec& source : found.trace.sources) source.roles = roles;
  const auto windowed = std::ranges::find_if(
      spec.queries, [](const QuerySpec& query) { return query.windows.every.has_value(); });
  found.trace.window =
      (windowed != spec.queries.end() ? windowed->windows.every : quality.cadence).value_or(Duration{});
  if (windowed != spec.queries.end())
    found.trace.jump.width = windowed->windows.over.value_or(found.trace.window);
  return found;
}

}  // namespace spillway
