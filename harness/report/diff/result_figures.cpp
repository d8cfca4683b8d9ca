#include <algorithm>
#include <array>
#include <span>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/diff/result_figures.hpp>
#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

struct MeasureField {
  std::string_view path;
  Better better;
};

// A bracket is better for being narrower.
constexpr std::array<MeasureField, 8> kBoundMeasures{{{"lower", Better::More},
                                                      {"upper", Better::Less},
                                                      {"importance.lower", Better::More},
                                                      {"importance.upper", Better::Less},
                                                      {"integrity.lower", Better::More},
                                                      {"integrity.upper", Better::Less},
                                                      {"archive.lower", Better::More},
                                                      {"archive.upper", Better::Less}}};
constexpr std::array<MeasureField, 3> kReplayMeasures{
    {{"results", Better::More}, {"importance", Better::More}, {"integrity", Better::More}}};
constexpr std::array<MeasureField, 2> kSizingMeasures{
    {{"memory", Better::Less}, {"footprint_bytes", Better::Less}}};

void copy_fields(const Json& from, std::initializer_list<const char*> names, Json& to) {
  for (const char* name : names) {
    if (const Json& value = field(from, name); !value.is_null()) to[name] = value;
  }
}

RunIdentity identify(const Json& fields) {
  RunIdentity identity{.key = "", .label = "", .fields = std::make_shared<const Json>(fields)};
  for (const auto& [name, value] : fields.items()) {
    const std::string text = format_value(value);
    identity.key += fmt::format("{}:{}:{}", name, text.size(), text);
    const bool is_usual = (name == "partitions" && value == 1) || (name == "kind" && value == "run");
    if (is_usual || text.empty()) continue;
    const bool is_bare = name == "experiment" || name == "point" || name == "kind" || name == "policy";
    if (!identity.label.empty()) identity.label += ' ';
    identity.label += is_bare ? text : fmt::format("{}={}", name, text);
  }
  return identity;
}

void add_figure(std::vector<MeasuredFigure>& figures, const Json& object, MeasureField measure,
                Evidence evidence) {
  const Json& value = field(object, measure.path);
  if (value.is_number())
    figures.push_back({std::string(measure.path), measure.better, evidence, {value.get<double>()}});
}

std::vector<MeasuredFigure> figures_of(const Json& object, std::span<const MeasureField> measures) {
  std::vector<MeasuredFigure> figures;
  for (const MeasureField measure : measures) add_figure(figures, object, measure, Evidence::Repeatable);
  return figures;
}

bool is_positive(const Json& value) { return value.is_number() && value.get<double>() > 0; }

MeasuredFigure repeated_speed(const Json& run) {
  const Json& speeds = list(run, "repetitions");
  MeasuredFigure figure{"events_per_second", Better::More, Evidence::Repetitions,
                        speeds.get<std::vector<double>>()};
  const Json& references = list(run, "reference_speeds");
  if (std::all_of(speeds.begin(), speeds.end(), is_positive) &&
      std::all_of(references.begin(), references.end(), is_positive))
    figure.references = references.get<std::vector<double>>();
  if (const Json& exchange = field(run, "noise.core_to_core_ns"); is_positive(exchange))
    figure.core_to_core_ns = exchange.get<double>();
  figure.waits_for_source = field(run, "bottleneck") == "source";
  for (const Json& thread : list(run, "threads")) {
    const Json& busy = field(thread, "busy_ns");
    const Json& blocked = field(thread, "blocked_ns");
    if (field(thread, "role") == "source" && busy.is_number() && blocked.is_number() && busy > blocked)
      figure.loads_the_queue = true;
  }
  return figure;
}

// Beside the run's own speed, which is the last figure. Either of the two runs may load the queue.
void add_relative_speed(std::vector<MeasuredFigure>& figures, const Json& run) {
  MeasuredFigure figure = figures.back();
  const Json& against = field(run, "relative_speed.against");
  const Json& low = field(run, "relative_speed.low");
  const Json& middle = field(run, "relative_speed.median");
  const Json& high = field(run, "relative_speed.high");
  if (figure.references.size() < kFewestReferenced || !against.is_string() ||
      against == field(run, "policy") || !is_positive(low) || !is_positive(middle) || !is_positive(high))
    return;
  figure.measure = "relative_speed to " + against.get<std::string>();
  figure.loads_the_queue = true;
  const Json& in_workers = field(run, "relative_speed.in_workers");
  figure.ratio = {{middle.get<double>(), {{low.get<double>(), high.get<double>()}}},
                  (is_positive(in_workers) ? in_workers : middle).get<double>()};
  figures.push_back(std::move(figure));
}

std::vector<MeasuredFigure> figures_of_run(const Json& run, bool has_virtual_clock) {
  std::vector<MeasuredFigure> figures;
  if (const Json& fits = field(run, "fits"); fits.is_boolean())
    figures.push_back({"fits", Better::More, Evidence::Repeatable, {fits == true ? 1.0 : 0.0}});
  const Json& repetitions = list(run, "repetitions");
  const bool was_repeated =
      !repetitions.empty() && std::all_of(repetitions.begin(), repetitions.end(),
                                          [](const Json& speed) { return speed.is_number(); });
  for (const Measure& measure : kMeasures) {
    if ((measure.shown & kInDiff) == 0) continue;
    const bool is_timed =
        (measure.unit == Unit::PerSecond || measure.unit == Unit::Nanoseconds) && !has_virtual_clock;
    if (measure.name == "events_per_second" && was_repeated) {
      figures.push_back(repeated_speed(run));
      add_relative_speed(figures, run);
    } else {
      add_figure(figures, run, {measure.name, measure.better},
                 is_timed ? Evidence::OneTiming : Evidence::Repeatable);
    }
    // `missing` is mostly zero, from which no relative change can be told.
    if (const Json& missing = field(run, "missing"); measure.name == "coverage" && missing.is_number())
      figures.push_back({"answered", Better::More, Evidence::Repeatable, {1 - missing.get<double>()}});
  }
  return figures;
}

std::vector<RunFigures> runs_of(const Json& result, const Json& place) {
  std::vector<RunFigures> runs;
  const auto fields_of = [&](const char* kind, const Json& object, std::initializer_list<const char*> names) {
    Json fields = place;
    fields["kind"] = kind;
    copy_fields(object, names, fields);
    return fields;
  };
  const auto add = [&](const Json& fields, std::vector<MeasuredFigure> figures) {
    runs.push_back({identify(fields), std::move(figures)});
  };
  for (const Json& run : list(result, "runs")) {
    Json fields = fields_of("run", run,
                            {"policy", "query", "memory", "load", "offered_load", "load_steps", "controller",
                             "drop", "partitions"});
    if (fields.contains("load_steps")) fields.erase("offered_load");  // only their mean
    add(fields, figures_of_run(run, field(result, "overload.clock") == "virtual"));
  }
  for (const Json& bound : list(result, "bounds"))
    add(fields_of("bound", bound, {"memory"}), figures_of(bound, kBoundMeasures));
  for (const Json& replay : list(result, "replays"))
    add(fields_of("replay", replay, {"memory"}), figures_of(replay, kReplayMeasures));
  for (const Json& size : list(result, "sizing")) {
    Json fields = fields_of("sizing", size, {"policy", "target_recall"});
    if (field(size, "best_ttl") == true) fields["policy"] = "best ttl";  // its ages are an outcome
    add(fields, figures_of(size, kSizingMeasures));
  }
  return runs;
}

std::vector<Circumstance> circumstances_of(const Json& result) {
  std::vector<Circumstance> all;
  const auto add = [&](const char* topic, const std::string& name, const Json& value) {
    all.push_back({topic, name, value.is_null() ? "" : format_value(value)});
  };
  const auto add_paths = [&](const char* topic, std::initializer_list<const char*> paths) {
    for (const char* path : paths) add(topic, path, field(result, path));
  };
  const auto add_members = [&](const char* topic, const char* path,
                               std::initializer_list<const char*> names) {
    for (const char* name : names) {
      Json values = Json::array();
      for (const Json& item : list(result, path)) values.push_back(field(item, name));
      add(topic, fmt::format("{}.{}", path, name), values);
    }
  };
  add_paths("machines", {"environment.cpu", "environment.cores"});
  add_paths("builds", {"environment.version", "environment.compiler", "environment.flags"});
  add_members("builds", "environment.plugins", {"hash"});
  add_paths("inputs", {"input.events", "exact.results", "exact.peak_memory", "exact.groups"});
  add_paths("settings", {"command",          "environment.seed",
                         "join.lower",       "join.upper",
                         "join.streams",     "join.between",
                         "join.window",      "join.step",
                         "join.split",       "join.limit",
                         "join.match",       "join.outer",
                         "join.weight_of",   "join.aggregate",
                         "sample.share",     "pipeline.feed",
                         "pipeline.sources", "pipeline.placement",
                         "overload.clock",   "overload.arrivals",
                         "overload.cost_ns", "overload.target_latency_ns"});
  // Older results have no unit, and count tuples.
  add("settings", "join.memory_unit", field(result, "join.memory_unit") == "bytes" ? Json("bytes") : Json());
  add_members("settings", "queries", {"function", "value", "group", "every", "over", "where"});
  return all;
}

ResultPart part_of(const Json& result, const Json& place) {
  return {.identity = identify(place),
          .is_partial = field(result, "partial") == true,
          .sheds_by_wall_clock = field(result, "overload.clock") == "wall",
          .circumstances = circumstances_of(result),
          .runs = runs_of(result, place)};
}

ResultPart part_of_sweep(const Json& entry) {
  Json place = Json::object();
  copy_fields(entry, {"experiment", "point"}, place);
  const Json& status = field(entry, "status");
  if (status == "pending") return {.identity = identify(place), .status = ResultPart::Status::Pending};
  if (status != "done") {
    const Json& error = field(entry, "error");
    return {.identity = identify(place),
            .status = ResultPart::Status::Failed,
            .error = error.is_string() ? error.get<std::string>() : ""};
  }
  ResultPart part = part_of(field(entry, "result"), place);
  const Json& host = field(entry, "host");
  part.circumstances.push_back({"machines", "host", host.is_null() ? "" : format_value(host)});
  return part;
}

}  // namespace

std::vector<ResultPart> result_figures(const ResultFile& file) {
  if (file.command != "sweep") return {part_of(*file.json, Json::object())};
  const Json& entries = list(*file.json, "results");
  std::vector<ResultPart> parts;
  parts.reserve(entries.size());
  for (const Json& entry : entries) parts.push_back(part_of_sweep(entry));
  return parts;
}

}  // namespace spillway
