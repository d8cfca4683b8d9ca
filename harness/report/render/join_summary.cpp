#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/reports.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

std::string format_interval(Interval interval, const TimeAxis& axis) {
  // A --window of 1h is the interval of an hour less a nanosecond each way, which is best said as it was
  // given.
  const bool is_window = interval.lower == -interval.upper && !axis.is_whole && interval.upper % 1000 == 999;
  if (is_window) return "less than " + axis.format_duration(Int128{interval.upper} + 1) + " apart";
  return fmt::format("right time - left time from {} to {}", axis.format_duration(interval.lower),
                     axis.format_duration(interval.upper));
}

// Adds the fields too.
std::string describe_links(const StreamLinks& links, const TimeAxis& axis, Json& json) {
  const Interval& whole = links.offsets(0, links.streams() - 1);
  json.update({{"lower", whole.lower}, {"upper", whole.upper}, {"streams", links.streams()}});
  if (!links.is_chain()) {
    json["window"] = whole.window();
    return "all less than " + axis.format_duration(whole.window()) + " apart";
  }
  std::vector<std::string> steps;
  for (std::size_t stream = 1; stream < links.streams(); ++stream) {
    const auto [lower, upper] = links.offsets(stream - 1, stream);
    json["between"].push_back(Json::array({lower, upper}));
    steps.push_back(fmt::format("{} to {}", axis.format_duration(lower), axis.format_duration(upper)));
  }
  return "each one's time - that of the one before from " + joined(steps, ", then from ");
}

std::string describe_query(const JoinSummary& summary, const ResultQuery& query, Json& json) {
  const QuerySpec& spec = query.spec;
  const std::string value = query.value ? spec.values[0].columns[0] : "";
  const auto length = [&](const std::optional<Duration>& given) {
    if (given && given->months > 0) return Json(format_length(*given, summary.axis));
    return given ? Json(summary.axis.ticks(*given)) : Json();
  };
  json["join"]["aggregate"] = {{"function", function_name(spec.functions[0])},
                               {"value", value.empty() ? Json() : Json(value)},
                               {"group", spec.group.columns},
                               {"every", length(spec.windows.every)},
                               {"over", length(spec.windows.over)},
                               {"tolerance", query.tolerance}};
  if (spec.windows.offset) json["join"]["aggregate"]["offset"] = length(spec.windows.offset);
  json["exact"]["aggregate"] = {{"total", summary.total}, {"cells", summary.cells}};
  return fmt::format("Its results feed {}({}) in {}, with a total of {}.\n", function_name(spec.functions[0]),
                     printable(value), count_of(summary.cells, "cell"),
                     group_thousands(fmt::format("{:.12g}", summary.total)));
}

// Adds the fields, and gives the lines, of a join that is not a plain one.
std::string describe_rules(const JoinSummary& summary, Json& json) {
  const JoinRules& rules = summary.rules;
  std::string text;
  json["join"]["memory_unit"] = rules.limits_bytes() ? "bytes" : "tuples";
  if (rules.limits_bytes()) json["exact"]["peak_tuples"] = summary.exact.peak_tuples;
  if (rules.limit_on == LimitOn::Footprint) json["join"]["limit"] = "footprint";
  if (rules.weight_of != WeightOf::Smaller)
    json["join"]["weight_of"] = rules.weight_of == WeightOf::Left ? "left" : "right";
  if (rules.match == Match::First) {
    json["join"]["match"] = "first";
    text += "A left row joins only its first partner.\n";
  }
  if (rules.outer != Outer::None) {
    const std::string side = rules.outer == Outer::Full   ? "full"
                             : rules.outer == Outer::Left ? "left"
                                                          : "right";
    json["join"]["outer"] = side;
    json["exact"]["unmatched"] = summary.exact.unmatched;
    text +=
        fmt::format("It leaves {} unmatched.\n",
                    count_of(summary.exact.unmatched, rules.outer == Outer::Full ? "row" : side + " row"));
  }
  return summary.query ? text + describe_query(summary, *summary.query, json) : text;
}

}  // namespace

std::string format_memory(std::size_t memory, const JoinRules& rules) {
  if (!rules.knows_bytes()) return with_commas(memory);
  return format_bytes(static_cast<double>(memory) *
                      static_cast<double>(rules.limits_bytes() ? 1 : rules.row_bytes));
}

const char* limit_name(const JoinRules& rules) {
  if (rules.limit_on == LimitOn::Footprint) return "budget";
  return rules.knows_bytes() ? "memory" : "memory (tuples)";
}

Json input_json(const InputCounts& input) {
  const Json skipped{{"empty_key", input.empty_key}, {"late", input.late}, {"other_side", input.other_side},
                     {"filtered", input.filtered},   {"bad", input.bad},   {"empty_time", input.empty_time},
                     {"leaping", input.leaping}};
  return {{"events", input.events},
          {"skipped", skipped},
          {"moved", input.moved},
          {"peak_waiting", input.peak_waiting}};
}

Report summary_report(const JoinSummary& summary) {
  const InputCounts& input = summary.input;
  const ExactJoin& exact = summary.exact;
  Json json{
      {"input", input_json(input)},
      {"join",
       {{"lower", summary.interval.lower},
        {"upper", summary.interval.upper},
        {"unit", summary.axis.is_whole ? "as in the file" : "ns"},
        {"step", summary.step == StepRule::Tuple ? "tuple" : "tick"},
        {"split", summary.split == Split::Shared ? "shared" : "even"}}},
      {"exact",
       {{"results", exact.results}, {"peak_memory", exact.peak_memory}, {"mean_memory", exact.mean_memory}}}};
  if (exact.partnered) json["exact"].update({{"partnered", *exact.partnered}, {"alone", exact.alone}});
  if (exact.importance) json["exact"]["importance"] = *exact.importance;
  std::string integrity;
  if (exact.complete_results) {
    const std::optional<double> value = share(*exact.complete_results, static_cast<double>(exact.results));
    json["exact"]["integrity"] = nullable(value);
    if (value)
      integrity =
          fmt::format("Its integrity, the mean completeness of its results, is {}.\n", percent(value));
  }
  std::string bytes;
  const JoinRules& rules = summary.rules;
  if (rules.row_bytes > 0) json["join"]["row_bytes"] = rules.row_bytes;
  if (rules.knows_bytes()) {
    bytes = fmt::format(" ({}), in a footprint of {}", format_memory(exact.peak_memory, rules),
                        format_bytes(static_cast<double>(exact.footprint)));
    json["exact"]["footprint_bytes"] = exact.footprint;
  }
  if (summary.has_lateness) json["exact"]["results_of_all"] = exact.results_of_all;
  std::string more = describe_rules(summary, json);
  if (exact.kept_of_all < exact.results_of_all) {
    more += fmt::format("The join of every row makes {}, of which the late rows lose {}.\n",
                        count_of(exact.results_of_all, "result"),
                        percent_lost(share(exact.kept_of_all, exact.results_of_all).value_or(0)));
  }
  if (exact.partnered)
    more += fmt::format("Of its tuples, {} have a partner.\n", with_commas(*exact.partnered));
  const std::string text =
      fmt::format("Joining {}{} on equal keys, {}.\nThe exact join makes {} and holds up to {}{}.\n",
                  count_of(input.events, "event"),
                  summary.links ? fmt::format(" of {} streams", summary.links->streams()) : "",
                  summary.links ? describe_links(*summary.links, summary.axis, json["join"])
                                : format_interval(summary.interval, summary.axis),
                  exact.results == 0 ? "no results" : count_of(exact.results, "result"),
                  count_of(exact.peak_tuples, "tuple"), bytes);
  return {text + integrity + more, std::make_shared<Json>(std::move(json))};
}

}  // namespace spillway
