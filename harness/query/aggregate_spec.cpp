#include <algorithm>
#include <array>

#include <spillway/harness/query/aggregate_spec.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::string_view kComparedLoads = "2,5,10";
constexpr double kMaxLoad = 1e9;
constexpr double kMaxError = 1e100;
constexpr double kMaxWeight = 1e9;

SettingGroup quality_settings() {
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

std::optional<QualityInput> read_quality_input(const Options& settings, const std::string& name,
                                               bool is_error) {
  if (!settings.has(name)) return std::nullopt;
  const std::string text = settings.text(name);
  const bool is_column_number =
      settings.has("no-header") && text != "0" && std::ranges::all_of(text, is_digit);
  if (is_column_number || !parse_quantity(text))
    return QualityInput{.column = {{text}, settings.label(name)}};
  const double number = settings.number(name, 0, 0, is_error ? kMaxError : 1);
  return is_error && text.ends_with('%') ? QualityInput{.share = number} : QualityInput{.constant = number};
}

void read_scale(const Options& settings, QualitySpec& quality) {
  QualityScale& scale = quality.scale;
  const std::vector<std::string> weights = settings.number_list("quality-weights", "1,1,1");
  if (weights.size() != kBuiltInDimensions)
    refuse("`quality-weights` takes three numbers: for accuracy, confidence and completeness");
  for (std::size_t at = 0; at < weights.size(); ++at) {
    scale.dimensions.at(at).weight = settings.as_number("quality-weights", weights[at], 0, kMaxWeight);
  }
  for (const std::string& text : settings.all("quality")) {
    if (scale.used == kDimensions)
      refuse("`quality` names over {} dimensions; combine some", kNamedDimensions);
    const NamedOptions named = parse_named_options(text);
    require_known(named.options, {"better", "weight"});
    if (std::ranges::any_of(quality.named,
                            [&](const ColumnSelector& known) { return known.columns[0] == named.name; }))
      refuse("`quality` names {} twice; give it once, with :weight=2 if it counts double",
             in_quotes(named.name));
    quality.named.push_back({{named.name}, setting("quality")});
    scale.dimensions.at(scale.used++) = {
        named.options.number("weight", 1, 0, kMaxWeight),
        named.options.choice<bool>("better", {{"less", false}, {"more", true}})};
  }
  if (std::ranges::all_of(std::span(scale.dimensions).first(scale.used),
                          [](const auto& dimension) { return dimension.weight == 0; })) {
    refuse("`quality-weights`: every weight is zero, so nothing could be ranked; raise one");
  }
}

QualitySpec read_quality(const Options& settings) {
  QualitySpec quality;
  quality.accuracy = read_quality_input(settings, "accuracy", true);
  quality.confidence = read_quality_input(settings, "confidence", true);
  quality.completeness = read_quality_input(settings, "completeness", false);
  quality.window = settings.count("quality-window", quality.window, 1, 1'000'000);
  quality.fills = settings.has("fill") && settings.choice<bool>("fill", {{"linear", true}, {"none", false}});
  quality.cadence = read_period(settings, "cadence");
  read_scale(settings, quality);
  if (!quality.is_given())
    forbid(settings, {"quality-weights", "quality-window"}, "has no effect unless some quality is given");
  return quality;
}

// The filter overwrites that column.
void require_own_column(const AggregateSpec& spec, const ColumnSelector& time) {
  if (spec.prior_weight.columns.empty()) return;
  std::vector<ColumnSelector> others{time, spec.source};
  for (const QuerySpec& query : spec.queries) {
    others.push_back(query.group);
    others.insert(others.end(), query.values.begin(), query.values.end());
  }
  for (const ColumnSelector& other : others) {
    for (const std::string& column : other.columns) {
      if (same_name(column, spec.prior_weight.columns[0]))
        refuse("`prior-weight` and {} both name {}; the weights need a column of their own", other.named_by,
               in_quotes(column));
    }
  }
}

}  // namespace

bool has_tolerance(const Options& settings) {
  const std::string policies = joined(settings.all("policies"), ",") + joined(settings.all("policy"), ",");
  return std::ranges::any_of(split(policies, ','), [](const std::string& policy) {
    return policy.starts_with("swinging-door:") && policy.find("tolerance=") != std::string::npos;
  });
}

void settle_columns(AggregateSpec& spec, std::span<const std::string> header) {
  for (QuerySpec& query : spec.queries) {
    settle_columns(query, header);
    if (spec.quality.fills && (query.values.size() > 1 || !spec.prior_weight.columns.empty()))
      refuse(
          "`fill` makes up readings of one column, with no weight; give one value and no `prior-weight`, or "
          "leave it out");
  }
}

SamplerSetup setup_of(const AggregateSpec& spec, const QuerySpec& query, const Windows& windows, double rate,
                      std::uint64_t seed, const Parameters& parameters) {
  return {rate,
          seed,
          query.functions[0].function,
          windows,
          spec.quality.scale,
          parameters,
          query.statistics(),
          !spec.quality.confidence};
}

std::vector<SettingGroup> aggregate_settings() {
  const SettingGroup query{
      "Query",
      {{"value", "COL[,COL]", "what is aggregated, each from the same sample of rows (default value)"},
       {"function", "F[,F]", "avg (default), sum, count, min, max, median, or a percentile such as p99.9"},
       {"group", "COL[,COL]", "one answer for each of its values, compared as text"},
       {"every", "D",
        "one answer for each window of this length: 1h, 1d, 1mo, 1y or, for numeric times, 100 "
        "(default: one for all)"},
       {"over", "D", "a longer length, so that windows slide"},
       {"offset", "D", "start each window this much later: 6h for days, 4d for weeks from Monday"},
       {"prior-weight", "COL", "how many rows each stands for, if they were sampled before"},
       {"truth", "COL[,COL]", "the true value behind each measured one, to score against too"},
       {"time", "COL[,COL]", "the time, or a date and a time of day (default time)"},
       {"seed", "N", "for every random choice (default 1)"},
       {"threads", "N", "for reading and comparing (default: every core)"}}};
  return {query, quality_settings(), table_settings(), time_settings()};
}

SettingGroup sampling_settings(std::string_view usual_loads) {
  return {"Shedding",
          {{"load", "L[,L]", fmt::format("one tuple in L may be kept (default {})", usual_loads)},
           {"policies", "A[,B]", "see spillway list (default: all that apply)"},
           plugin_setting()}};
}

AggregateSpec read_aggregate_spec(const Request& request, std::string_view usual_loads,
                                  const Context& context) {
  const Options& settings = request.settings;
  if (request.operands.empty()) refuse("{} needs a file, or - for standard input", request.command);
  if (std::ranges::count(request.operands, "-") + (settings.text("queries") == "-" ? 1 : 0) > 1)
    refuse("standard input can be read only once; give - once");
  AggregateSpec spec;
  spec.trace = read_trace_settings(request);
  if (settings.has("queries")) {
    forbid(settings, {"value", "function", "group", "every", "over", "offset", "truth"},
           message("is set by each query of `queries`"));
    read_query_file(settings.text("queries"), spec, context);
  } else {
    spec.queries = {read_query(settings)};
  }
  spec.source = read_selector(settings, role::kSource);
  if (spec.source.columns.size() > 1) spec.source.whole = joined(settings.all("source"), ",");
  if (settings.has("prior-weight"))
    spec.prior_weight = {{settings.text("prior-weight")}, settings.label("prior-weight")};
  spec.quality = read_quality(settings);

  // Without windows or a plan, the order of the rows is all that matters.
  const bool needs_time =
      spec.quality.cadence || spec.trace.lateness || spec.trace.time_unit || settings.has("time-format") ||
      std::ranges::any_of(spec.queries,
                          [](const QuerySpec& query) { return query.windows.every.has_value(); }) ||
      has_tolerance(settings);
  ColumnSelector time = read_selector(settings, role::kTime, "time");
  time.is_optional = !needs_time && !settings.has("time");
  require_own_column(spec, time);
  for (const std::string& operand : request.operands)
    spec.trace.sources.emplace_back(SourceSpec{operand}).roles.add(role::kTime, time);
  spec.loads = settings.numbers("load", usual_loads, 1, kMaxLoad);
  spec.policies = settings.list("policies");
  spec.registry = request.registry;
  spec.seed = settings.count("seed", 1);
  return spec;
}

std::vector<SettingGroup> compare_aggregate_settings() {
  return aggregate_settings() + sampling_settings(kComparedLoads) +
         SettingGroup{
             "Comparing",
             {{"queries", "FILE.toml", "several queries that share their filters and the load"},
              {"seeds", "N", "run each sampler with N seeds, and give the mean and spread (default 5)"},
              {"target-error", "SHARE",
               "find the largest load at which each sampler's worst group stays within this relative error"},
              {"answers", "", "list the exact answers too"}}};
}

AggregateSpec read_compare_aggregate_spec(const Request& request, const Context& context) {
  // Most samplers draw at random, and one draw says little.
  constexpr std::uint64_t kUsualSeeds = 5;
  AggregateSpec spec = read_aggregate_spec(request, kComparedLoads, context);
  spec.seeds = request.settings.count("seeds", kUsualSeeds, 1, 10'000);
  if (request.settings.has("target-error")) {
    const std::string text = request.settings.text("target-error");
    spec.target_error = parse_quantity(text);
    if (!(spec.target_error > 0 && spec.target_error < 1))
      refuse("`target-error`: {} is not a share above 0 and below 100%; write it as 5% or 0.05",
             in_quotes(text));
  }
  return spec;
}

}  // namespace spillway
