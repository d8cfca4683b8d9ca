#include <algorithm>

#include <spillway/harness/cli/aggregate_flags.hpp>
#include <spillway/harness/cli/read_flags.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr double kMostLoad = 1e9;
constexpr double kMostError = 1e100;
constexpr double kMostWeight = 1e9;

FlagGroup quality_flags() {
  return {
      "Quality",
      {{"accuracy", "COL|N|P%", "the systematic error: a column, a constant or a share of the value"},
       {"confidence", "COL|N|P%", "the statistical error (default: each quality window's deviation)"},
       {"completeness", "COL|N", "the share really measured (default: from gaps and empty cells)"},
       {"cadence", "D", "the planned time between one source's readings, which shows the gaps"},
       {"fill", "linear", "interpolate each source's missing readings"},
       {"quality", "COL[:better=less|more][:weight=W]", "a further dimension of quality; may be repeated"},
       {"quality-weights", "A,B,C", "what accuracy, confidence and completeness weigh (default 1,1,1)"},
       {"quality-window", "N", "the tuples of one source from which quality is derived (default 8)"},
       {"source", "COL[,COL]", "what tells one sensor's series from another (default: the group)"}}};
}

std::optional<QualityInput> read_quality_input(const Options& flags, const std::string& name, bool is_error) {
  if (!flags.has(name)) return std::nullopt;
  const std::string text = flags.text(name);
  const bool is_column_number = flags.has("no-header") && text != "0" && std::ranges::all_of(text, is_digit);
  if (is_column_number || !parse_quantity(text)) return QualityInput{.column = {{text}, flags.label(name)}};
  const double number = flags.number(name, 0, 0, is_error ? kMostError : 1);
  return is_error && text.ends_with('%') ? QualityInput{.share = number} : QualityInput{.constant = number};
}

void read_scale(const Options& flags, QualitySpec& quality) {
  QualityScale& scale = quality.scale;
  const std::vector<std::string> weights = flags.list("quality-weights", "1,1,1");
  if (weights.size() != kBuiltInDimensions)
    refuse("--quality-weights takes three numbers: for accuracy, confidence and completeness");
  for (std::size_t at = 0; at < weights.size(); ++at) {
    Options one;
    one.add("quality-weights", weights[at]);
    scale.dimensions.at(at).weight = one.number("quality-weights", 1, 0, kMostWeight);
  }
  for (const std::string& text : flags.all("quality")) {
    if (scale.used == kDimensions)
      refuse("--quality names over {} dimensions; combine some", kNamedDimensions);
    const NamedOptions named = parse_named_options(text);
    require_known(named.options, {"better", "weight"});
    if (std::ranges::any_of(quality.named,
                            [&](const Wanted& known) { return known.columns[0] == named.name; }))
      refuse("--quality names {} twice; give it once, with :weight=2 if it counts double",
             in_quotes(named.name));
    quality.named.push_back({{named.name}, "--quality"});
    scale.dimensions.at(scale.used++) = {
        named.options.number("weight", 1, 0, kMostWeight),
        named.options.choice<bool>("better", {{"less", false}, {"more", true}})};
  }
  if (std::ranges::all_of(std::span(scale.dimensions).first(scale.used),
                          [](const auto& dimension) { return dimension.weight == 0; })) {
    refuse("--quality-weights: every weight is zero, so nothing could be ranked; raise one");
  }
}

QualitySpec read_quality(const Options& flags) {
  QualitySpec quality;
  quality.accuracy = read_quality_input(flags, "accuracy", true);
  quality.confidence = read_quality_input(flags, "confidence", true);
  quality.completeness = read_quality_input(flags, "completeness", false);
  quality.window = flags.count("quality-window", quality.window, 1, 1'000'000);
  quality.fills = flags.has("fill") && flags.choice<bool>("fill", {{"linear", true}, {"none", false}});
  if (flags.has("cadence")) {
    quality.cadence = parse_duration(flags.text("cadence"), "--cadence");
    if (quality.cadence->billionths <= 0)
      refuse("{} is not above zero; give the time between readings, such as 1h", quality.cadence->origin);
  }
  read_scale(flags, quality);
  if (!quality.is_given())
    forbid(flags, {"quality-weights", "quality-window"}, "has no effect unless some quality is given");
  return quality;
}

}  // namespace

std::vector<FlagGroup> aggregate_flags() {
  const FlagGroup query{"Query",
                        {{"value", "COL", "what is aggregated (default value)"},
                         {"function", "avg|sum|count|min|max", "default avg"},
                         {"group", "COL[,COL]", "one answer for each of its values, compared as text"},
                         {"every", "D",
                          "one answer for each window of this length: 1h, 1d or, for numeric times, 100 "
                          "(default: one for all)"},
                         {"over", "D", "a longer length, so that windows slide"},
                         {"time", "COL[,COL]", "the time, or a date and a time of day (default time)"},
                         {"seed", "N", "for every random choice (default 1)"},
                         {"threads", "N", "for reading and comparing (default: every core)"}}};
  return {query, quality_flags(), table_flags(), time_flags()};
}

FlagGroup sampling_flags(std::string_view default_loads) {
  return {"Shedding",
          {{"load", "L[,L]", fmt::format("one tuple in L may be kept (default {})", default_loads)},
           {"policies", "A[,B]", "see spillway list (default: all that apply)"},
           plugin_flag()}};
}

AggregateSpec read_aggregate_spec(const Call& call, std::string_view default_loads) {
  const Options& flags = call.flags;
  if (call.operands.empty()) refuse("{} needs a file, or - for standard input", call.command);
  if (std::ranges::count(call.operands, "-") + (flags.text("queries") == "-" ? 1 : 0) > 1)
    refuse("standard input can be read only once; give - once");
  if (flags.has("answers") && flags.text("format") == "csv")
    refuse("--answers cannot be written as CSV, whose one table holds the runs; use --format json or table");
  AggregateSpec spec;
  spec.trace.operands = call.operands;
  spec.trace.read = read_options(flags);
  spec.trace.lateness = read_length(flags, "lateness");
  if (flags.has("time-unit")) spec.trace.time_unit = parse_time_unit(flags.text("time-unit"));
  if (flags.has("queries")) {
    forbid(flags, {"value", "function", "group", "every", "over"}, "is set by each query of --queries");
    read_query_file(flags.text("queries"), spec);
  } else {
    spec.queries = {read_query(flags)};
  }
  spec.source = wanted_by(flags, "source", {});
  spec.quality = read_quality(flags);

  // Without windows or a plan, the order of the rows is all that matters.
  const bool needs_time =
      spec.quality.cadence || spec.trace.lateness || spec.trace.time_unit || flags.has("time-format") ||
      std::ranges::any_of(spec.queries, [](const QuerySpec& query) { return query.every.has_value(); });
  spec.trace.columns[Side::Left].time = wanted_by(flags, "time", {{"time"}, "--time", !needs_time});
  spec.loads = flags.numbers("load", default_loads, 1, kMostLoad);
  spec.policies = flags.list("policies");
  spec.registry = call.registry;
  spec.seed = flags.count("seed", 1);
  return spec;
}

}  // namespace spillway
