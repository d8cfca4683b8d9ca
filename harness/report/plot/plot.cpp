#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/page/page_data.hpp>
#include <spillway/harness/report/plot/plot.hpp>
#include <spillway/harness/support/child_process.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

// The sources in page/ and plot/, as page/embed.cmake joins them.
std::string_view plot_script();

namespace {

// A bound has a cell only if the measure has an optimum, though other charts may need it.
Json with_only(const std::set<const Json*>& rows, const Json& result, bool chooses_bounds) {
  Json part = result;
  for (const std::string_view name : {"runs", "bounds"}) {
    if (name == "bounds" && !chooses_bounds) continue;
    Json& kept = part[std::string(name)] = Json::array();
    for (const Json& row : list(result, name)) {
      if (rows.contains(&row)) kept.push_back(row);
    }
  }
  return part;
}

// The chosen calls as one sweep, so that files of the same trace share a panel.
Json as_one_sweep(const ResultSummary& summary) {
  std::set<const StoredCall*> chosen;
  std::set<const Json*> rows;
  for (const CellFigure* cell : summary.cells) {
    for (const StoredRun& run : cell->cell->runs) {
      chosen.insert(run.call);
      rows.insert(run.run);
    }
    chosen.insert(cell->cell->unfinished.begin(), cell->cell->unfinished.end());
  }
  Json sweep = Json::object();
  sweep["command"] = "sweep";
  sweep["results"] = Json::array();
  for (const StoredCall* call : chosen) {
    Json& entry = sweep["results"].emplace_back();
    entry["experiment"] = call->experiment;
    entry["trace"] = call->trace;
    entry["status"] = call->result != nullptr ? "done" : "failed";
    if (call->result != nullptr)
      entry["result"] = with_only(rows, *call->result, !summary.spec.sizes.empty());
    Json& point = entry["point"] = *call->point;
    // Only results that were given the same sizes may have them matched by rank.
    for (const char* name : {"seed", "memory", "budget"}) {
      if (call->typed.has(name) && !point.contains(name)) point[name] = joined(call->typed.all(name), ",");
    }
  }
  return sweep;
}

std::string last_words_of(const std::string& errors) {
  std::vector<std::string> lines = split(errors, '\n');
  std::erase(lines, "");
  const auto error = std::ranges::find_if(
      lines, [](const std::string& line) { return line.find("Error: ") != std::string::npos; });
  return in_quotes(error != lines.end() ? *error : lines.empty() ? "" : lines.back());
}

std::string run_drawing_tool(const std::vector<std::string>& words, std::string_view input,
                             const std::string& folder, const Context& context) {
  const std::optional<ChildOutcome> outcome = run_child(words, input, folder, context);
  if (!outcome)
    throw std::runtime_error(
        fmt::format("plot needs {}, which is not on the PATH; install Debian's gnuplot-nox and nodejs, or "
                    "conda-forge's gnuplot and nodejs",
                    words[0]));
  if (outcome->status != 0)
    refuse(
        "{} could not draw these results ({}); check that they are as spillway wrote them, and that gnuplot "
        "is 5.4 or later and Node.js 18",
        words[0], last_words_of(outcome->errors));
  return outcome->output;
}

Json describe_plot(const ResultSummary& summary, const PlotSpec& spec, const Context& context) {
  const std::filesystem::path out = spec.out;
  std::vector<const Measure*> measures{&summary.measure()};
  for (const Measure& measure : kMeasures) {
    if (!spec.chart.empty()) measures.push_back(&measure);
  }
  mark_runs(summary.grid, measures);
  Json given = Json::object();
  given["measures"] = measures_json();
  given["results"].emplace_back()["result"] = as_one_sweep(summary);
  Json& request = given["request"];
  request["measure"] = summary.measure().name;
  request["chart"] = spec.chart;
  request["policies"] = summary.grid.policies;
  request["file"] = out.filename().string();
  request["kind"] = equal_folded(out.extension().string(), ".pdf") ? "pdf" : "svg";
  request["width"] = spec.inches;
  request["columns"] = spec.columns;
  const std::string text = Json(given.dump(-1, ' ', true, Json::error_handler_t::replace)).dump();
  Json plot = Json::parse(run_drawing_tool(
      {"node", "-"}, fmt::format("'use strict';\nconst GIVEN = JSON.parse({});\n{}", text, plot_script()),
      ".", context));
  if (plot.contains("panels"))
    refuse("that makes {} panels, and a figure takes {} at most; choose some with `experiment`",
           format_value(plot["panels"]), format_value(plot["most"]));
  if (!plot.contains("ids")) return plot;
  if (spec.chart.empty())
    refuse("no run that was chosen has a value for {}, so there is nothing to draw", summary.measure().name);
  refuse("`chart`: no id holds {}; {}", in_quotes(spec.chart),
         suggest(spec.chart, plot["ids"].get<std::vector<std::string>>(), "ids"));
}

// gnuplot would leave half a figure behind if it failed.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code left_behind;
    std::filesystem::remove_all(path_, left_behind);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "spillway-XXXXXX";
};

}  // namespace

SettingGroup plot_settings() {
  return {"Figure",
          {{"out", "FILE", "a .pdf or .svg; its data and its script for gnuplot go to FILE.csv and FILE.gp"},
           {"chart", "WORDS",
            message("in place of `measure`, the page's charts whose ids hold these, as in latency+zipf")},
           {"width", "LENGTH", "such as 7in or 17cm (default 3.33in, one column of two)"},
           {"columns", "N", "panels side by side (default: as many as fit)"}}};
}

PlotSpec read_plot_spec(const Options& settings) {
  PlotSpec spec{settings.text("out"), settings.text("chart"), 0, settings.count("columns", 0, 1, 12)};
  const std::filesystem::path out = spec.out;
  if (spec.out.empty()) refuse("say where the figure goes, as in `out` figure.pdf or figure.svg");
  if (!equal_folded(out.extension().string(), ".pdf") && !equal_folded(out.extension().string(), ".svg"))
    refuse("`out` {}: a figure is PDF or SVG; name it as in figure.pdf or figure.svg", in_quotes(spec.out));
  if (printable(spec.out) != spec.out)
    refuse("`out` {} has a character that the script cannot name; choose another", in_quotes(spec.out));
  if (!spec.chart.empty()) forbid(settings, {"measure"}, message("chooses a chart, as `chart` does"));
  const std::string width = settings.text("width", "3.33in");
  for (const auto& [unit, per_inch] : {std::pair{"in", 1.0}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72.27}}) {
    if (width.ends_with(unit))
      spec.inches = parse_quantity(width.substr(0, width.size() - 2)).value_or(0) / per_inch;
  }
  constexpr double kNarrowestPanel = 1.4;
  if (spec.inches < 2.8 || spec.inches > 40)
    refuse("`width`: {} is not a length from 2.8in to 40in; give one in in, cm, mm or pt", in_quotes(width));
  if (static_cast<double>(spec.columns) * kNarrowestPanel > spec.inches)
    refuse("`columns`: a panel needs {}in; give fewer, or a greater `width`", kNarrowestPanel);
  return spec;
}

void write_plot(const ResultSummary& summary, const PlotSpec& spec, Context& context) {
  Output figure(spec.out);
  Output data(spec.out + ".csv");
  Output script(spec.out + ".gp");
  const Json plot = describe_plot(summary, spec, context);
  const ScratchFolder scratch;
  const std::string drawn = scratch.path() + "/" + std::filesystem::path(spec.out).filename().string();
  write_whole(drawn + ".csv", text_at(plot, "data"));
  write_whole(drawn + ".gp", text_at(plot, "script"));
  run_drawing_tool({"gnuplot", "-d", drawn + ".gp"}, "", scratch.path(), context);
  std::ostringstream bytes;
  bytes << std::ifstream(drawn, std::ios::binary).rdbuf();
  figure.write(bytes.str());
  data.write(text_at(plot, "data"));
  script.write(text_at(plot, "script"));
  for (Output* file : {&data, &script, &figure}) file->commit();
  constexpr double kPageInches = 9;
  if (const double height = number_at(plot, "height").value_or(0); height > kPageInches)
    context.note(
        message("the figure is {:.1f}in tall, which is more than a page; give a greater `width` or more "
                "`columns`, or choose with `experiment`",
                height));
}

}  // namespace spillway
