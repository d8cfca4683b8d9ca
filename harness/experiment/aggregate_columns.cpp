#include <algorithm>

#include <spillway/harness/experiment/aggregate_columns.hpp>

namespace spillway {
namespace {

constexpr NumberRule kValueRule{
    .may_be_missing = true, .broken = "a value must lie between -1e100 and 1e100; mark it with --missing"};
constexpr NumberRule kErrorRule{
    .least = 0,
    .broken = "an error must be a number from 0 to 1e100, and not missing; leave such rows out with --where"};
constexpr NumberRule kShareRule{
    .least = 0,
    .most = 1,
    .broken = "completeness must be a share from 0 to 1, and not missing; leave such rows out with --where"};
constexpr NumberRule kNamedRule{
    .broken =
        "a quality must lie between -1e100 and 1e100, and not be missing; leave such rows out with --where"};

template <class Item, class Name>
std::size_t place_of(std::vector<Item>& items, const Item& item, Name name) {
  const auto found = std::ranges::find(items, name(item), name);
  const auto place = static_cast<std::size_t>(found - items.begin());
  if (found == items.end()) items.push_back(item);
  return place;
}

std::optional<std::size_t> label_place(TraceColumns& columns, const Wanted& wanted) {
  if (wanted.columns.empty()) return std::nullopt;
  return place_of(columns.labels, wanted, [](const Wanted& label) { return label.columns; });
}

}  // namespace

AggregateColumns columns_of(const AggregateSpec& spec) {
  AggregateColumns columns;
  TraceColumns& wanted = columns.wanted;
  wanted.time = spec.trace.columns[Side::Left].time;
  wanted.key = {};
  for (const QuerySpec& query : spec.queries) {
    AggregateColumns::OfQuery& places = columns.queries.emplace_back();
    if (!query.value.columns.empty()) {
      places.value = place_of(wanted.numbers, {query.value, kValueRule},
                              [](const NumberColumn& number) { return number.wanted.columns; });
    }
    places.group = label_place(wanted, query.group);
    for (const Filter& filter : query.where)
      places.conditions.push_back(
          place_of(wanted.conditions, filter, [](const Filter& known) { return known.text(); }));
  }
  columns.source = label_place(wanted, spec.source);

  const bool has_one_value =
      std::ranges::all_of(columns.queries, [](const auto& query) { return query.value == 0U; });
  const auto want = [&](std::size_t dimension, const Wanted& column, NumberRule rule) {
    if (column.columns.empty()) return;
    rule.lapses_with_first = has_one_value;
    columns.quality.at(dimension) = wanted.numbers.size();
    wanted.numbers.push_back({column, rule});
  };
  const QualitySpec& quality = spec.quality;
  if (quality.accuracy) want(0, quality.accuracy->column, kErrorRule);
  if (quality.confidence) want(1, quality.confidence->column, kErrorRule);
  if (quality.completeness) want(2, quality.completeness->column, kShareRule);
  for (std::size_t at = 0; at < quality.named.size(); ++at)
    want(kBuiltInDimensions + at, quality.named[at], kNamedRule);
  return columns;
}

}  // namespace spillway
