#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/opening.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string policy_and_size(const Advice& advice, const JoinSummary& join) {
  const JoinRules& rules = join.rules;
  const std::string size = format_memory(advice.memory, rules);
  const std::string policy = printable(advice.policy);
  if (rules.limit_on == LimitOn::Footprint) return fmt::format("{} with a budget of {}", policy, size);
  // A footprint has the waiting rows in it.
  if (!advice.footprint) {
    const std::uint64_t waiting = join.input.peak_waiting;
    return fmt::format(
        "{} with memory for {}{}", policy, count_of(advice.memory, "tuple"),
        waiting > 0 ? " (beside up to " + count_of(waiting, "row") + " waiting to be put in order)" : "");
  }
  return fmt::format("{} with {} of memory (a footprint of {})", policy, size,
                     format_bytes(static_cast<double>(*advice.footprint)));
}

std::string losses_of(const Advice& advice, const ExactJoin& exact) {
  const double target = advice.target.value_or(1);
  std::string text = advice.recall_of_all >= 1
                         ? (advice.unknown > 0 ? "loses no pair" : "loses nothing")
                         : fmt::format("loses {} of the results", percent_lost(advice.recall_of_all, target));
  if (exact.kept_of_all < exact.results_of_all) text += ", late rows included";
  if (advice.worst_tenth && advice.recall_of_all < 1)
    text += fmt::format(" ({} in the worst tenth of the trace)", percent_lost(*advice.worst_tenth, target));
  if (advice.wrong_results > 0) text += " and makes " + count_of(advice.wrong_results, "wrong pair");
  if (advice.false_unmatched > 0)
    text += " and gives " + count_of(advice.false_unmatched, "row") + " as unmatched in error";
  if (advice.unknown > 0)
    text += " and cannot tell whether " + count_of(advice.unknown, "row") + " had a partner";
  return text;
}

std::string blame_lateness(const Comparison& comparison, double target) {
  const ExactJoin& exact = comparison.join.exact;
  const auto enough = std::ranges::find_if(
      comparison.latenesses, [&](const LatenessCost& cost) { return cost.recall_of_all >= target; });
  std::string text =
      fmt::format("late rows alone lose {} of the results",
                  percent_lost(share(exact.kept_of_all, exact.results_of_all).value_or(0), target));
  if (enough != comparison.latenesses.end())
    text += message(", so {} needs a longer `lateness`, such as {}", format_target(target),
                    comparison.join.axis.format_duration(enough->lateness));
  return text;
}

// Each at the lowest target that it misses.
std::vector<std::string> policies_that_fall_short(const Comparison& comparison) {
  std::vector<std::string> clauses;
  for (const Sizing& sizing : comparison.sizing) {
    const auto misses = [](const Sizing& one) {
      return one.kind == Sizing::Kind::Policy && !one.sees_future && !one.advice;
    };
    const auto misses_lower = [&](const Sizing& one) {
      return one.policy == sizing.policy && one.target < sizing.target && misses(one);
    };
    if (misses(sizing) && std::ranges::none_of(comparison.sizing, misses_lower))
      clauses.push_back(
          fmt::format("{} never reaches {}", printable(sizing.policy), format_target(sizing.target)));
  }
  return clauses;
}

std::string what_to_use(const Comparison& comparison) {
  const JoinSummary& join = comparison.join;
  std::vector<std::string> clauses;
  for (const Advice& advice : comparison.advice) {
    const std::string use = policy_and_size(advice, join);
    const bool is_out_of_reach = advice.target && !late_rows_allow(join.exact, *advice.target);
    if (is_out_of_reach) clauses.push_back(blame_lateness(comparison, *advice.target));
    const std::string aim = advice.target ? fmt::format("for {} {}", format_target(*advice.target),
                                                        is_out_of_reach ? "of the rest" : "recall")
                                          : "of the policies and sizes tried";
    clauses.push_back(fmt::format("{}, use {}, which {}", aim, use, losses_of(advice, join.exact)));
  }
  for (const std::string& clause : policies_that_fall_short(comparison)) clauses.push_back(clause);
  if (comparison.advice.empty()) {
    const std::vector<double>& targets = comparison.spec.target_recalls;
    clauses.insert(clauses.begin(), join.exact.kept_of_all == 0
                                        ? blame_lateness(comparison, targets.empty() ? 1 : targets.front())
                                        : "nothing here can be deployed, since no policy that works from the "
                                          "past alone keeps anything at these sizes");
  }
  std::string text = joined(clauses, "; ");
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text + (comparison.sampling ? "; all this is estimated from samples of the keys." : ".");
}

std::string what_engines_need(const Comparison& comparison) {
  if (comparison.engines.empty() && !comparison.spec.target_recalls.empty())
    return "Flink and Kafka Streams were not tried.";
  if (comparison.engines.empty())
    return message(
        "Add `target-recall` 95% for the least memory that keeps so much, and for what Flink and Kafka "
        "Streams would need.");
  const std::span<const EngineSetting> settings = std::span(comparison.engines).first(kEngines.size());
  if (settings.front().obstacle && settings.front().obstacle != NoSetting::LateRows)
    return fmt::format("Flink and Kafka Streams have no such setting, since {}.",
                       explain_no_setting(settings.front()));
  std::vector<std::string> clauses;
  for (const EngineSetting& setting : settings) {
    const std::string bytes =
        comparison.join.rules.knows_bytes()
            ? " (" + format_bytes(static_cast<double>(setting.outcome.peak_bytes)) + " without its overhead)"
            : "";
    clauses.push_back(setting.obstacle
                          ? fmt::format("{} has no setting, since {}", engine_title(setting.engine),
                                        explain_no_setting(setting))
                          : fmt::format("{} would hold {}{} with an interval from {} to {}",
                                        engine_title(setting.engine),
                                        count_of(setting.outcome.peak_rows, "row"), bytes,
                                        comparison.join.axis.format_duration(setting.interval.lower),
                                        comparison.join.axis.format_duration(setting.interval.upper)));
  }
  const std::string order =
      comparison.most_behind == 0 || comparison.join.has_lateness
          ? ""
          : message(", if rows come in time order; these did not, and `lateness` {} takes them as they came",
                    comparison.join.axis.format_duration(comparison.most_behind));
  return fmt::format("To keep {}, {}{}.", format_target(settings.front().target), joined(clauses, ", and "),
                     order);
}

}  // namespace

Opening join_opening(const Comparison& comparison) {
  if (comparison.join.exact.results_of_all == 0) return {};
  Opening opening{{what_to_use(comparison)}};
  if (!comparison.advice.empty() || !comparison.engines.empty())
    opening.sentences.push_back(what_engines_need(comparison));
  if (comparison.advice.empty()) return opening;
  opening.policy = comparison.advice.front().policy;
  opening.level = static_cast<double>(comparison.advice.front().memory);
  return opening;
}

Report with_opening(Report report, const Opening& opening, SettingStyle style) {
  if (opening.sentences.empty()) return report;
  Json& json = (*report.json)["advice"];
  for (const std::string& sentence : opening.sentences)
    json["sentences"].push_back(format_settings(sentence, style));
  json["policy"] = opening.policy.empty() ? Json() : Json(opening.policy);
  json[report.json->contains("join") ? "memory" : "load"] =
      opening.policy.empty() ? Json() : count_or_mean(opening.level);
  json["command"] = opening.command.empty() ? Json() : Json(opening.command);
  report.text = joined(opening.sentences, "\n") + (opening.command.empty() ? "" : "\n  " + opening.command) +
                "\n\n" + report.text;
  return report;
}

}  // namespace spillway
