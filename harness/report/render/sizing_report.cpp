#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string format_least(const Sizing& sizing, const JoinRules& rules) {
  if (!sizing.memory) return "never";
  const bool is_range = sizing.kind == Sizing::Kind::Optimum && sizing.checked_from < *sizing.memory;
  return (is_range ? format_memory(sizing.checked_from, rules) + " to " : "") +
         format_memory(*sizing.memory, rules);
}

bool shows_footprint(const JoinRules& rules) {
  return rules.knows_bytes() && rules.limit_on != LimitOn::Footprint;
}

std::vector<std::string> sizing_row(const Sizing& sizing, const JoinRules& rules) {
  const std::optional<Advice>& advice = sizing.advice;
  const std::string least = format_least(sizing, rules);
  std::vector<std::string> row{
      sizing.kind == Sizing::Kind::BestTtl ? "best ttl" : sizing.policy + (sizing.sees_future ? " *" : ""),
      advice               ? format_memory(advice->memory, rules)
      : sizing.sees_future ? least
                           : "never"};
  const std::optional<std::size_t> footprint = advice ? advice->footprint : sizing.footprint;
  if (shows_footprint(rules) && footprint && (advice || sizing.sees_future))
    row.push_back(format_bytes(static_cast<double>(*footprint)));
  if (!advice) return row;
  const auto kept = [&](std::optional<double> recall) {
    return recall ? percent_kept(*recall, sizing.target) : "-";
  };
  row.insert(row.end(), {kept(advice->recall_of_all), kept(advice->worst_tenth), least,
                         advice->first_half_memory ? format_memory(*advice->first_half_memory, rules) : "-",
                         kept(advice->second_half)});
  return row;
}

std::string sizing_table(std::span<const Sizing> sizings, const JoinSummary& join) {
  const JoinRules& rules = join.rules;
  const double target = sizings.front().target;
  std::vector<std::string> heading{"policy", limit_name(rules), "recall",    "worst tenth",
                                   "fitted", "on first half",   "then keeps"};
  if (shows_footprint(rules)) heading.insert(heading.begin() + 2, "footprint");
  Table table(heading);
  std::string ages;
  for (const Sizing& sizing : sizings) {
    table.add(sizing_row(sizing, rules));
    if (sizing.kind != Sizing::Kind::BestTtl) continue;
    ages = fmt::format("The best ttl for {} is {}.\n", format_target(target),
                       sizing.advice ? sizing.advice->policy : sizing.policy);
  }
  return fmt::format("\nWhat to deploy for {} of the results{}\n{}{}", format_target(target),
                     late_rows_allow(join.exact, target) ? "" : " whose rows came in time", table.text(),
                     ages);
}

Json advice_json(const Advice& advice) {
  Json json{{"policy", advice.policy},
            {"memory", advice.memory},
            {"recall", advice.recall},
            {"recall_of_all", advice.recall_of_all},
            {"seeds", advice.seeds},
            {"worst_tenth_recall", nullable(advice.worst_tenth)},
            {"first_half_memory", advice.first_half_memory ? Json(*advice.first_half_memory) : Json()},
            {"second_half_recall", nullable(advice.second_half)}};
  if (advice.footprint) json["footprint_bytes"] = *advice.footprint;
  return json;
}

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

  for (const Sizing& sizing : comparison.sizing) {
    json.push_back(sizing_json(sizing));
    if (comparison.join.rules.knows_bytes())
      json.back()["footprint_bytes"] = sizing.footprint ? Json(*sizing.footprint) : Json();
    if (comparison.sampling) json.back()["estimate"] = true;
    if (sizing.advice) json.back()["advised"] = advice_json(*sizing.advice);
  }
  const std::size_t rows = comparison.sizing.size() / targets.size();
  for (std::size_t at = 0; at < targets.size(); ++at)
    report.text += sizing_table(std::span(comparison.sizing).subspan(at * rows, rows), comparison.join);
  report.text += fmt::format(
      "\n{:13}  {}\n"
      "recall         at that size, against the join of every row; and in the tenth of the trace where it is "
      "lowest\n"
      "fitted         the least that does for this seed and the rows that came in time\n"
      "on first half  the least that does for the first half; and what that size then keeps of the second\n",
      comparison.join.rules.limit_on == LimitOn::Footprint ? "budget" : "memory",
      comparison.sampling ? "is an estimate from samples of the keys, so check it on all of them"
                          : "holds as it is printed, and whatever the seed");
}

}  // namespace spillway
