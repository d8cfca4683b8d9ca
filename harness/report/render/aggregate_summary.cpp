#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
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
  std::string text = fmt::format("{} of {}", name_of(spec.function),
                                 spec.value.columns.empty() ? "rows" : spec.value.columns[0]);
  if (!spec.group.columns.empty()) text += " by " + joined(spec.group.columns, ",");
  if (!query.windows.is_unbounded()) text += " every " + axis.format_duration(query.windows.every());
  if (query.windows.slides()) text += " over " + axis.format_duration(query.windows.over());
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

Json query_json(const Query& query, const TimeAxis& axis) {
  const QuerySpec& spec = query.spec;
  Moments alpha;
  for (const Answer& answer : query.exact) alpha.add(answer.quality.correctness());
  const bool has_windows = !query.windows.is_unbounded();
  Json where = Json::array();
  for (const Filter& filter : spec.where) where.push_back(filter.text);
  return {{"name", spec.name},
          {"function", name_of(spec.function)},
          {"value", spec.value.columns.empty() ? Json() : Json(spec.value.columns[0])},
          {"group", spec.group.columns},
          {"every", has_windows ? Json(axis.format_duration(query.windows.every())) : Json()},
          {"over", has_windows ? Json(axis.format_duration(query.windows.over())) : Json()},
          {"where", where},
          {"tuples", query.readings.tuples.size()},
          {"filled", query.readings.filled},
          {"groups", query.exact.size()},
          {"alpha", alpha.mean()}};
}

void list_answers(const AggregateJob& job, const Query& query, Report& report) {
  const TimeAxis& axis = job.trace->axis;
  Table table({"window", "group", "count", "value"}, 2);
  for (const Answer& answer : query.exact) {
    const std::string window = format_window(job, query, answer.window);
    const std::string group = query.group_name(answer.group);
    table.add({window, group, with_commas(answer.kept), fmt::format("{:.15g}", answer.value)});
    Json json{{"window", axis.is_calendar || axis.unit == 0 ? Json(window) : Json::parse(window)},
              {"group", group},
              {"count", answer.kept},
              {"value", answer.value}};
    if (job.spec.has_query_file) json["query"] = query.spec.name;
    if (query.theta) json["quality"] = quality_json(answer.quality, job.spec.quality);
    (*report.json)["exact"]["answers"].push_back(std::move(json));
  }
  report.text += "\n" + table.text() + (&query == &job.queries.back() ? "" : "\n");
}

}  // namespace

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
  for (const Query& query : job.queries) {
    groups += query.exact.size();
    (*report.json)["queries"].push_back(query_json(query, trace.axis));
    report.text += fmt::format("{} {}: {} from {}.\n",
                               job.spec.has_query_file ? printable(query.spec.name) + ": the" : "The",
                               describe(query, trace.axis), count_of(query.exact.size(), "exact answer"),
                               count_of(query.readings.tuples.size(), "tuple"));
    if (lists_answers) list_answers(job, query, report);
  }
  (*report.json)["exact"]["groups"] = groups;
  return report;
}

}  // namespace spillway
