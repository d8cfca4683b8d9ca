#include <algorithm>
#include <array>

#include <spillway/harness/experiment/aggregate_spec.hpp>
#include <spillway/harness/input/toml_file.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kQueryFormat = 1;

std::optional<Duration> read_length(const Options& options, std::string_view name) {
  if (!options.has(name)) return std::nullopt;
  Duration length = parse_duration(options.text(name), options.label(name));
  if (length.billionths <= 0) refuse("{} is not above zero; give a length such as 1h", length.origin);
  return length;
}

// As options, these would count as not given.
void require_value(const TomlNode& item) {
  if (item.kind != TomlNode::Kind::List) return;
  if (std::ranges::find(item.items, TomlNode::Kind::Table, &TomlNode::kind) != item.items.end())
    refuse("{}: {} takes no table; write {} = and a value", item.place, item.key, item.key);
  if (item.items.empty() && item.key != "group" && item.key != "where")
    refuse("{}: {} is an empty list; give it a value, or leave it out", item.place, item.key);
}

QuerySpec read_listed_query(const TomlNode& table, std::size_t number, absl::TimeZone zone) {
  table.require_keys({"name", "function", "value", "group", "every", "over", "where"});
  std::ranges::for_each(table.items, require_value);
  const Options options = table.options();
  QuerySpec query = read_query(options);
  query.name = options.text("name", std::to_string(number));
  if (query.name.empty()) refuse("{} is empty; give one, or leave it out", options.label("name"));
  for (const std::string& condition : options.all("where")) {
    try {
      query.where.emplace_back(condition, zone);
    } catch (const UserError& error) {
      constexpr std::string_view kFlag = "--where";
      const std::string_view why = error.what();
      refuse("{}{}", options.label("where"),
             why.starts_with(kFlag) ? std::string(why.substr(kFlag.size())) : fmt::format(": {}", why));
    }
  }
  return query;
}

}  // namespace

const char* name_of(Function function) {
  constexpr std::array kNames{"avg", "sum", "count", "min", "max"};
  return kNames.at(static_cast<std::size_t>(function));
}

QuerySpec read_query(const Options& options) {
  using enum Function;
  QuerySpec query;
  query.function = options.choice<Function>(
      "function", {{"avg", Avg}, {"sum", Sum}, {"count", Count}, {"min", Min}, {"max", Max}});
  if (options.has("value") || query.function != Count)
    query.value = {{options.text("value", "value")}, options.label("value")};
  query.group = {options.list("group"), options.label("group")};
  query.every = read_length(options, "every");
  query.over = read_length(options, "over");
  if (query.over && !query.every) {
    const std::string label = options.label("over");
    refuse("{} needs a step too; add one such as {}", label,
           label == "--over" ? "--every 1h" : "every = \"1h\"");
  }
  return query;
}

void read_query_file(const std::string& path, AggregateSpec& spec) {
  const TomlNode file = read_toml(path, kQueryFormat);
  file.require_keys({"format", "filter-cost", "query"});
  spec.has_query_file = true;
  spec.queries.clear();
  for (const TomlNode& table : file.tables("query")) {
    QuerySpec query = read_listed_query(table, spec.queries.size() + 1, spec.trace.read.calendar.zone);
    if (std::ranges::find(spec.queries, query.name, &QuerySpec::name) != spec.queries.end())
      refuse("{}: an earlier query is named {} too; rename one", table.place, in_quotes(query.name));
    spec.queries.push_back(std::move(query));
  }
  if (spec.queries.empty()) refuse("{} has no queries; start each with a line [[query]]", path);
  if (const TomlNode* cost = file.find("filter-cost")) require_value(*cost);
  spec.filter_cost = file.options().number("filter-cost", 0, 0, 1e6);
}

}  // namespace spillway
