#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/engine_syntax.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

const char* engine_name(Engine engine) { return engine == Engine::Flink ? "flink" : "kafka-streams"; }

// As `between` takes it.
std::string format_between(Interval interval, const TimeAxis& axis) {
  return axis.format_duration(interval.lower) + "," + axis.format_duration(interval.upper);
}

struct PastedText {
  const char* field;
  std::string text;
};

std::vector<PastedText> text_to_paste(const EngineSetting& setting, const Comparison& comparison) {
  const Time delay = setting.delay_ms;
  if (setting.engine == Engine::KafkaStreams)
    return {{"join_windows", kafka_join_windows(setting.milliseconds, delay)}};
  return {{"watermark", flink_watermark(delay, comparison.names, Side::Left)},
          {"right_watermark", flink_watermark(delay, comparison.names, Side::Right)},
          {"predicate", flink_predicate(setting.milliseconds, comparison.names)}};
}

Json setting_json(const EngineSetting& setting, const Comparison& comparison) {
  const EngineOutcome& outcome = setting.outcome;
  Json json{{"engine", engine_name(setting.engine)}, {"target_recall", setting.target}};
  for (const char* field : {"lower", "upper", "recall", "peak_rows"}) json[field] = nullptr;
  if (comparison.sampling) json["estimate"] = true;
  if (setting.obstacle) {
    if (setting.obstacle == NoSetting::LateRows) json["best_recall"] = outcome.recall;
    json["no_setting"] = explain_no_setting(setting);
    return json;
  }
  json["lower"] = setting.interval.lower;
  json["upper"] = setting.interval.upper;
  json["recall"] = outcome.recall;
  json["peak_rows"] = outcome.peak_rows;
  if (comparison.join.rules.knows_bytes()) json["peak_bytes"] = outcome.peak_bytes;
  json["between"] = format_between(setting.interval, comparison.join.axis);
  json["delay_ms"] = setting.delay_ms;
  json["worst_tenth_recall"] = outcome.worst_tenth;
  json["second_half_recall"] = nullable(setting.second_half);
  for (const auto& [field, text] : text_to_paste(setting, comparison)) json[field] = text;
  return json;
}

std::vector<std::string> engine_notes(const Comparison& comparison) {
  const EngineView& view = comparison.engine_view;
  std::vector<std::string> notes;
  if (comparison.join.axis.is_whole)
    notes.push_back(message("Times count as {}; `time-unit` says otherwise.", unit_name(view.tick_ns)));
  if (view.is_cut_to_milliseconds)
    notes.emplace_back("Times were cut to milliseconds, as the engines cut them.");
  if (view.starts_before_1970)
    notes.emplace_back("Neither engine joins rows from before 1970 as it does here; move the times forward.");
  if (!comparison.spec.join.trace.lateness && comparison.most_behind > 0)
    notes.push_back(
        message("The rows were sorted, which no engine does; give `lateness` to take them as they came."));
  if (!view.has_two_inputs)
    notes.emplace_back(
        "Both sides share one watermark, as one table's rows do; two tables wait for the slower one.");
  const auto spends_grace = [](const EngineSetting& setting) {
    return setting.spends_grace && !setting.obstacle;
  };
  if (std::ranges::any_of(comparison.engines, spends_grace))
    notes.emplace_back(
        "In Kafka Streams an interval that leaves out 0 spends grace, so it bears less disorder than its "
        "grace says.");
  notes.emplace_back(
      "Not modelled: a watermark that is sent only now and then, idle or uneven partitions, and the engine's "
      "own bytes for each row.");
  return notes;
}

std::string settings_text(const Comparison& comparison) {
  const bool knows_bytes = comparison.join.rules.knows_bytes();
  std::vector<std::string> heading{"engine", "target",      "interval",   "peak rows",
                                   "recall", "worst tenth", "second half"};
  if (knows_bytes) heading.insert(heading.begin() + 4, "their bytes");
  Table table(heading);
  std::string pastes;
  for (const EngineSetting& setting : comparison.engines) {
    const EngineOutcome& outcome = setting.outcome;
    const std::string title =
        fmt::format("{} for {}", engine_title(setting.engine), format_target(setting.target));
    if (setting.obstacle) {
      table.add({engine_name(setting.engine), format_target(setting.target), "none"});
      pastes += fmt::format("{}: there is no setting, since {}.\n", title, explain_no_setting(setting));
      continue;
    }
    std::vector<std::string> row{
        engine_name(setting.engine),
        format_target(setting.target),
        format_between(setting.interval, comparison.join.axis),
        with_commas(outcome.peak_rows),
        percent_kept(outcome.recall, setting.target),
        percent_kept(outcome.worst_tenth, setting.target),
        setting.second_half ? percent_kept(*setting.second_half, setting.target) : "-"};
    if (knows_bytes) row.insert(row.begin() + 4, format_bytes(static_cast<double>(outcome.peak_bytes)));
    table.add(row);
    pastes +=
        title + (setting.engine == Engine::Flink ? ", with the left rows as l and the right as r:\n" : ":\n");
    std::string before;
    for (const auto& [field, text] : text_to_paste(setting, comparison)) {
      if (std::exchange(before, text) != text) pastes += "  " + text + "\n";
    }
  }
  return fmt::format(
      "\nThe interval in which each stream engine holds least\n{}\n"
      "second half  what an interval that was chosen on the first half keeps there\n\n{}",
      table.text(), pastes);
}

}  // namespace

const char* engine_title(Engine engine) { return engine == Engine::Flink ? "Flink" : "Kafka Streams"; }

std::string explain_no_setting(const EngineSetting& setting) {
  constexpr std::array kReasons{
      "late rows leave it {} of the results at most",
      "a narrower outer join gives rows as unmatched that have a partner",
      "an interval join there makes every pair, and not only the first",
      "an engine joins by time, and not by a row's position",
      "an engine counts whole milliseconds, which are too coarse for these times",
      "the times are too large for an engine's clock",
      "an interval join there takes two streams, and a chain of them holds partial results too"};
  return fmt::format(
      fmt::runtime(kReasons.at(static_cast<std::size_t>(setting.obstacle.value_or(NoSetting::LateRows)))),
      percent_kept(setting.outcome.recall, setting.target));
}

void add_engines(const Comparison& comparison, Report& report, SettingStyle style) {
  const bool is_asked_for = !comparison.spec.target_recalls.empty();
  if (comparison.engines.empty() && !is_asked_for) return;
  Json& json = (*report.json)["engines"] = Json::array();
  for (const EngineSetting& setting : comparison.engines) json.push_back(setting_json(setting, comparison));
  if (is_asked_for && !json.empty()) report.text += settings_text(comparison);
  if (std::ranges::all_of(comparison.engines,
                          [](const EngineSetting& one) { return one.obstacle.has_value(); }))
    return;
  for (const std::string& note : engine_notes(comparison)) {
    (*report.json)["engine_notes"].push_back(format_settings(note, style));
    if (is_asked_for) report.text += note + "\n";
  }
}

void add_latenesses(const Comparison& comparison, Report& report) {
  if (comparison.latenesses.empty()) return;
  std::vector<std::string> heading{"lateness", "late rows", "shed keeps", "tuples", "waiting"};
  if (!comparison.latenesses.front().engines.empty())
    heading.insert(heading.end(), {"Flink keeps", "rows", "Kafka Streams keeps", "rows"});
  Table table(heading);
  for (const LatenessCost& cost : comparison.latenesses) {
    const std::string length = comparison.join.axis.format_duration(cost.lateness);
    Json json{{"lateness", cost.lateness},
              {"as_typed", length},
              {"given", cost.is_given},
              {"late_rows", cost.late_rows},
              {"recall_of_all", cost.recall_of_all},
              {"peak_tuples", cost.peak_tuples},
              {"peak_waiting", cost.peak_waiting}};
    std::vector<std::string> row{length + (cost.is_given ? " (given)" : ""), with_commas(cost.late_rows),
                                 percent_kept(cost.recall_of_all), with_commas(cost.peak_tuples),
                                 with_commas(cost.peak_waiting)};
    for (std::size_t at = 0; at < cost.engines.size(); ++at) {
      const EngineOutcome& outcome = cost.engines[at];
      Json& own = json[kEngines.at(at) == Engine::Flink ? "flink" : "kafka_streams"];
      own["recall"] = outcome.recall;
      own["peak_rows"] = outcome.peak_rows;
      row.insert(row.end(), {percent_kept(outcome.recall), with_commas(outcome.peak_rows)});
    }
    table.add(row);
    (*report.json)["latenesses"].push_back(json);
  }
  report.text +=
      "\nWhat each lateness costs with nothing shed: the share kept of the join of every row, and the peak "
      "state\n" +
      table.text();
}

}  // namespace spillway
