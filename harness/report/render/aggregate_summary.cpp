#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/aggregate_parts.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string format_window(const AggregateJob& job, const Query& query, Time start) {
  const TimeAxis& axis = job.trace->axis;
  if (query.windows.is_unbounded()) start = query.readings.tuples.front().time;
  return axis.is_calendar ? format_calendar(start, job.spec.trace.read.calendar.zone)
                          : axis.format_time(start);
}

std::string describe(const Query& query, const TimeAxis& axis) {
  const QuerySpec& spec = query.spec;
  std::vector<std::string> functions;
  std::vector<std::string> columns;
  for (const Statistic& statistic : query.statistics) {
    if (statistic.column == 0) functions.push_back(function_name(statistic));
    if (statistic.column == columns.size())
      columns.push_back(spec.values.empty() ? "rows" : spec.column_of(statistic));
  }
  std::string text = fmt::format("{} of {}", joined(functions, " and "), joined(columns, " and "));
  if (!spec.group.columns.empty()) text += " by " + joined(spec.group.columns, ",");
  const auto& [every, over, offset] = spec.windows;
  if (every) text += " every " + format_length(*every, axis);
  if (over && query.windows.slides()) text += " over " + format_length(*over, axis);
  if (offset) text += " offset by " + format_length(*offset, axis);
  for (const Filter& filter : spec.where)
    text += (&filter == spec.where.data() ? " where " : " and ") + filter.text;
  return printable(text);
}

Json quality_json(const Quality& quality, const QualitySpec& spec) {
  Json json{{"accuracy", quality.accuracy},
            {"confidence", quality.confidence},
            {"completeness", quality.completeness}};
  for (std::size_t at = 0; at < spec.named.size(); ++at)
    json["named"][spec.named[at].columns[0]] = quality.named.at(at);
  return json;
}

Json query_json(const AggregateJob& job, std::size_t number, std::size_t at) {
  const Query& query = job.queries[number];
  const QuerySpec& spec = query.spec;
  const Statistic& statistic = query.statistics[at];
  Moments alpha;
  for (const Answer& answer : query.exact) {
    if (answer.statistic == at) alpha.add(answer.quality.correctness());
  }
  const auto& [every, over, offset] = spec.windows;
  const auto length = [&](const std::optional<Duration>& given) {
    return given ? Json(format_length(*given, job.trace->axis)) : Json();
  };
  Json where = Json::array();
  for (const Filter& filter : spec.where) where.push_back(filter.text);
  return {{"name", job.name_of(number, at)},
          {"function", function_name(statistic)},
          {"value", spec.values.empty() ? Json() : Json(spec.column_of(statistic))},
          {"group", spec.group.columns},
          {"every", length(every)},
          {"over", length(over ? over : every)},
          {"where", where},
          {"tuples", query.readings.tuples.size()},
          {"filled", query.readings.filled},
          {"groups", alpha.count()},
          {"alpha", alpha.mean()},
          {"offset", length(offset)}};
}

// How far the measured values themselves are from the truth, which is what a sampler starts from.
void add_true_errors(const Query& query, std::size_t first, Report& report) {
  if (query.truth.empty()) return;
  std::vector<Answer> exact = query.exact;
  const std::vector<AnswerScore> scores = compare_answers(query.truth, exact, query.statistics.size());
  for (std::size_t at = 0; at < scores.size(); ++at) {
    (*report.json)["queries"][first + at]["true_error"] = nullable(scores[at].scores["error"]);
    report.text += fmt::format("With every tuple kept, the {} errs by {} against the truth.\n",
                               printable(query.spec.name_of(query.statistics[at])),
                               format_figure(scores[at].scores["error"]));
  }
}

void list_answers(const AggregateJob& job, std::size_t number, Report& report) {
  const Query& query = job.queries[number];
  const bool has_several = query.statistics.size() > 1;
  std::vector<std::string> row{"window", "group", "count", "value"};
  if (has_several) row.insert(row.begin() + 2, "query");
  Table table(row, row.size() - 2);
  for (const Answer& answer : query.exact) {
    const std::string group = query.group_name(answer.group);
    const std::string name = job.name_of(number, answer.statistic);
    row = {format_window(job, query, answer.window), group, with_commas(answer.kept),
           fmt::format("{:.15g}", answer.value)};
    if (has_several) row.insert(row.begin() + 2, name);
    table.add(row);
    Json json{{"window", window_json(job, query, answer.window)},
              {"group", group},
              {"count", answer.kept},
              {"value", answer.value}};
    if (!name.empty()) json["query"] = name;
    if (has_several) {
      json["column"] = query.spec.column_of(query.statistics[answer.statistic]);
      json["function"] = function_name(query.statistics[answer.statistic]);
    }
    if (query.theta) json["quality"] = quality_json(answer.quality, job.spec.quality);
    (*report.json)["exact"]["answers"].push_back(std::move(json));
  }
  report.text += "\n" + table.text() + (&query == &job.queries.back() ? "" : "\n");
}

}  // namespace

Json window_json(const AggregateJob& job, const Query& query, Time start) {
  const std::string window = format_window(job, query, start);
  return job.trace->axis.is_calendar || job.trace->axis.unit == 0 ? Json(window) : Json::parse(window);
}

Report aggregate_summary(const AggregateJob& job, bool lists_answers) {
  const Trace& trace = *job.trace;
  Json input = input_json(trace.counts);
  if (!job.spec.has_query_file) {
    const Readings& readings = job.queries.front().readings;
    input["events"] = readings.tuples.size();
    input["skipped"]["empty_key"] = readings.empty_label;
    input["skipped"]["empty_value"] = readings.empty_value;
  }
  Report report{"", std::make_shared<Json>(
                        Json{{"input", input}, {"queries", Json::array()}, {"exact", {{"groups", 0}}}})};
  std::size_t groups = 0;
  for (std::size_t number = 0; number < job.queries.size(); ++number) {
    const Query& query = job.queries[number];
    groups += query.exact.size();
    const std::size_t first = (*report.json)["queries"].size();
    for (std::size_t at = 0; at < query.statistics.size(); ++at)
      (*report.json)["queries"].push_back(query_json(job, number, at));
    report.text += fmt::format("{} {}: {} from {}.\n",
                               job.spec.has_query_file ? printable(query.spec.name) + ": the" : "The",
                               describe(query, trace.axis), count_of(query.exact.size(), "exact answer"),
                               count_of(query.readings.tuples.size(), "tuple"));
    add_true_errors(query, first, report);
    if (lists_answers) list_answers(job, number, report);
  }
  (*report.json)["exact"]["groups"] = groups;
  return report;
}

}  // namespace spillway
