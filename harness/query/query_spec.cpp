#include <algorithm>
#include <array>
#include <utility>

#include <spillway/harness/query/query_spec.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::array<std::string_view, 5> kFunctionNames{"avg", "sum", "count", "min", "max"};
constexpr std::size_t kMaxStatistics = 256;

Statistic parse_function(const std::string& text, const std::string& label) {
  const auto* named = std::ranges::find(kFunctionNames, text);
  if (named != kFunctionNames.end()) return {static_cast<Function>(named - kFunctionNames.begin())};
  if (text == "median") return {.percentile = 0.5};
  if (text.size() > 1 && text[0] == 'p' && text.find_first_not_of("0123456789.", 1) == std::string::npos) {
    const double percent = parse_quantity(text.substr(1)).value_or(0);
    if (percent > 0 && percent < 100) return {.percentile = percent / 100};
    refuse("{}: {} is not a percentile above 0 and below 100; write one as p95 or p99.9, or use min or max",
           label, in_quotes(text));
  }
  refuse("{}: there is no function {}; {}, or a percentile such as p99.9", label, in_quotes(text),
         suggest(text, split("avg,sum,count,min,max,median,p95", ','), "functions"));
}

// An option that is given once may be a list, or one name with commas in it. Only the table can tell.
std::vector<ColumnSelector> read_columns(const Options& options, const std::string& name) {
  const std::string label = options.label(name);
  std::vector<std::string> names = options.all(name);
  std::string whole;
  if (names.size() == 1 && names[0].find(',') != std::string::npos) {
    whole = names[0];
    names = split(whole, ',');
    if (std::ranges::find(names, "") != names.end()) names = {std::exchange(whole, "")};
  }
  std::vector<ColumnSelector> columns;
  columns.reserve(names.size());
  for (const std::string& column : names) columns.push_back({{column}, label, false, whole});
  return columns;
}

WindowLengths read_windows(const Options& options) {
  const auto length = [&](const char* name) {
    const std::optional<Duration> months =
        options.has(name) ? parse_months(options.text(name), options.label(name)) : std::nullopt;
    return months ? months : read_period(options, name);
  };
  WindowLengths windows{length("every"), length("over")};
  if (options.has("offset")) {
    windows.offset = parse_months(options.text("offset"), options.label("offset"));
    if (!windows.offset) windows.offset = parse_duration(options.text("offset"), options.label("offset"));
  }
  for (const char* name : {"over", "offset"}) {
    if (!options.has(name) || windows.every) continue;
    const std::string label = options.label(name);
    refuse("{} needs a step too; add one such as {}", label,
           starts_with_setting(label) ? message("`every` 1h") : "every = \"1h\"");
  }
  const bool is_monthly = windows.every && windows.every->months > 0;
  if (windows.over && (windows.over->months > 0) != is_monthly)
    refuse("{} and the step must both be in months or years, or neither; a month has no fixed length",
           windows.over->origin);
  if (windows.offset && windows.offset->months > 0 && !is_monthly)
    refuse("{} is in months, and the step is not; give it in days or hours", windows.offset->origin);
  return windows;
}

}  // namespace

std::vector<Statistic> QuerySpec::statistics() const {
  std::vector<Statistic> all;
  for (std::uint32_t column = 0; column < std::max<std::size_t>(values.size(), 1); ++column) {
    for (const Statistic& function : functions)
      all.push_back({function.function, column, function.percentile});
  }
  return all;
}

std::string QuerySpec::column_of(const Statistic& statistic) const {
  return values.empty() ? "" : values[statistic.column].columns[0];
}

std::string QuerySpec::name_of(const Statistic& statistic) const {
  return fmt::format("{} of {}", function_name(statistic), values.empty() ? "rows" : column_of(statistic));
}

std::string function_name(const Statistic& statistic) {
  if (!statistic.percentile)
    return std::string(kFunctionNames.at(static_cast<std::size_t>(statistic.function)));
  return statistic.percentile == 0.5 ? "median" : fmt::format("p{:.12g}", *statistic.percentile * 100);
}

QuerySpec read_query(const Options& options) {
  QuerySpec query{.functions = {}};
  for (const std::string& text : options.list("function", "avg")) {
    const Statistic function = parse_function(text, options.label("function"));
    if (std::ranges::find(query.functions, function) == query.functions.end())
      query.functions.push_back(function);
  }
  query.values = read_columns(options, "value");
  if (query.values.empty() && query.functions != std::vector{Statistic{Function::Count}})
    query.values = {{{"value"}, options.label("value")}};
  if (query.values.size() * query.functions.size() > kMaxStatistics)
    refuse("{}: columns times functions come to over {}; ask for fewer at a time", options.label("value"),
           kMaxStatistics);
  query.truths = read_columns(options, "truth");
  query.group = {options.list("group"), options.label("group")};
  if (query.group.columns.size() > 1) query.group.whole = joined(options.all("group"), ",");
  query.windows = read_windows(options);
  return query;
}

void settle_columns(QuerySpec& query, std::span<const std::string> header) {
  const auto settle = [&](ColumnSelector& selector) {
    const bool is_whole =
        !selector.whole.empty() &&
        std::ranges::any_of(header, [&](const std::string& name) { return same_name(name, selector.whole); });
    if (is_whole) selector.columns = {selector.whole};
    return is_whole;
  };
  settle(query.group);
  for (std::vector<ColumnSelector>* list : {&query.values, &query.truths}) {
    if (!list->empty() && settle(list->front())) list->resize(1);
  }
  for (auto value = query.values.begin(); value != query.values.end(); ++value) {
    if (std::ranges::find(query.values.begin(), value, value->columns, &ColumnSelector::columns) != value)
      refuse("{} names {} twice; give each column once", value->named_by, in_quotes(value->columns[0]));
  }
  if (!query.truths.empty() && query.truths.size() != query.values.size()) {
    refuse("{} names {}, for {}; give one for each, in the same order", query.truths[0].named_by,
           count_of(query.truths.size(), "column"), count_of(query.values.size(), "value"));
  }
}

}  // namespace spillway
