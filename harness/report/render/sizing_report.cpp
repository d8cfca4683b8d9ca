#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>

namespace spillway {
namespace {

std::string format_size(const Sizing& sizing, const JoinRules& rules) {
  if (!sizing.memory) return "never";
  const bool is_range = sizing.kind == Sizing::Kind::Optimum && sizing.checked_from < *sizing.memory;
  return (is_range ? format_memory(sizing.checked_from, rules) + " to " : "") +
         format_memory(*sizing.memory, rules) +
         (sizing.footprint && rules.limit_on != LimitOn::Footprint
              ? " (" + format_bytes(static_cast<double>(*sizing.footprint)) + ")"
              : "");
}

std::string format_target(double target) { return fmt::format("{:.6g}%", 100 * target); }

Json sizing_json(const Sizing& sizing) {
  Json json{{"target_recall", sizing.target},
            {"policy", sizing.policy},
            {"memory", sizing.memory ? Json(*sizing.memory) : Json()},
            {"recall", sizing.recall},
            {"sees_future", sizing.sees_future},
            {"best_ttl", sizing.kind == Sizing::Kind::BestTtl}};
  if (sizing.kind == Sizing::Kind::Policy && sizing.memory) json["checked_from"] = sizing.checked_from;
  if (sizing.kind == Sizing::Kind::Optimum) json["at_least"] = sizing.checked_from;
  return json;
}

}  // namespace

void add_sizing(const Comparison& comparison, Report& report) {
  const std::vector<double>& targets = comparison.spec.target_recalls;
  if (targets.empty()) return;
  Json& json = (*report.json)["sizing"] = Json::array();
  if (comparison.sizing.empty()) return;
  report.csv_of = "sizing";

  std::vector<std::string> heading{"recall"};
  for (const double target : targets) heading.push_back(format_target(target));
  std::vector<std::vector<std::string>> rows(comparison.sizing.size() / targets.size());
  std::string settings;
  for (std::size_t at = 0; at < comparison.sizing.size(); ++at) {
    const Sizing& sizing = comparison.sizing[at];
    const bool is_ttl = sizing.kind == Sizing::Kind::BestTtl;
    std::vector<std::string>& row = rows[at % rows.size()];
    if (row.empty()) row.push_back(is_ttl ? "best ttl" : sizing.policy + (sizing.sees_future ? " *" : ""));
    row.push_back(format_size(sizing, comparison.join.rules));
    if (is_ttl)
      settings += fmt::format("The best ttl for {} is {}.\n", format_target(sizing.target), sizing.policy);
    json.push_back(sizing_json(sizing));
    if (comparison.join.rules.knows_bytes())
      json.back()["footprint_bytes"] = sizing.footprint ? Json(*sizing.footprint) : Json();
    if (comparison.sampling) json.back()["estimate"] = true;
  }
  Table table(heading);
  for (std::vector<std::string>& row : rows) table.add(std::move(row));
  const JoinRules& rules = comparison.join.rules;
  const char* what = rules.limit_on == LimitOn::Footprint ? "budget"
                     : rules.knows_bytes()                ? "memory (and its footprint)"
                                                          : "memory, in tuples,";
  report.text += fmt::format("\nThe least {} that reaches each recall\n{}{}", what, table.text(), settings);
}

}  // namespace spillway
