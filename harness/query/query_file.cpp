#include <algorithm>

#include <spillway/harness/query/aggregate_spec.hpp>
#include <spillway/harness/query/toml_file.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kQueryFormat = 1;

// As options, these would count as not given.
void require_value(const TomlNode& item) {
  if (item.kind != TomlNode::Kind::List) return;
  if (std::ranges::find(item.items, TomlNode::Kind::Table, &TomlNode::kind) != item.items.end())
    refuse("{}: {} takes no table; write {} = and a value", item.place, item.key, item.key);
  if (item.items.empty() && item.key != "group" && item.key != "where")
    refuse("{}: {} is an empty list; give it a value, or leave it out", item.place, item.key);
}

QuerySpec read_listed_query(const TomlNode& table, std::size_t number, absl::TimeZone zone) {
  table.require_keys({"name", "function", "value", "group", "every", "over", "offset", "truth", "where"});
  std::ranges::for_each(table.items, require_value);
  const Options options = table.options();
  QuerySpec query = read_query(options);
  query.name = options.text("name", std::to_string(number));
  if (query.name.empty()) refuse("{} is empty; give one, or leave it out", options.label("name"));
  for (const std::string& condition : options.all("where"))
    query.where.push_back(parse_filter(condition, options.label("where"), zone));
  return query;
}

}  // namespace

void read_query_file(const std::string& path, AggregateSpec& spec, const Context& context) {
  const TomlNode file = read_toml(path, kQueryFormat, context);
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
