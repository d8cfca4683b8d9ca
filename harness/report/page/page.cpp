#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/page/page.hpp>
#include <spillway/harness/report/page/page_data.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

// The sources in page/ and Chart.js, as page/embed.cmake joins them.
std::string_view page_template();

namespace {

void require_charts(const ResultFile& file) {
  for (const char* list : {"runs", "bounds", "replays", "results"}) {
    const auto found = file.json->find(list);
    if (found != file.json->end() && found->is_array() && file.command != "summarize") return;
  }
  refuse("{}: this result of '{}' has no runs or bounds to chart; give one of compare, bench, bound or sweep",
         file.name, file.command);
}

// A result that cannot be summarized still has its page.
Json file_json(const std::string& name, Json result) {
  const std::string command = text_at(result, "command");
  const ResultFile file{name, command, std::make_shared<Json>(std::move(result))};
  std::vector<const Measure*> charted;
  for (const Measure& measure : kMeasures) {
    if ((measure.shown & kInChart) != 0 || is_timed(measure) || measure.name == "kept")
      charted.push_back(&measure);
  }
  Json json = Json::object();
  json["name"] = file.name;
  try {
    const ResultSummary summary(std::span(&file, 1), {});
    if (file.command == "sweep") json["summary"] = summary_json(summary);
    mark_runs(summary.grid, charted);
  } catch (const UserError&) {
    json["summary"] = nullptr;
  }
  json["result"] = std::move(*file.json);
  return json;
}

std::string page_with(const Json& files) {
  constexpr std::string_view kPlace = "{{results}}";
  const std::string frame =
      absl::StrReplaceAll(std::string(page_template()), {{"{{measures}}", measures_json().dump()}});
  const std::size_t place = frame.find(kPlace);
  std::string page(frame.substr(0, place));
  // JSON has '<' only inside strings. Without it no name can close the script element or open a comment.
  for (const char c : files.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page += frame.substr(place + kPlace.size());
  return page;
}

}  // namespace

std::string as_page(std::span<const ResultFile> results) {
  Json files = Json::array();
  for (const ResultFile& file : results) {
    require_charts(file);
    files += file_json(file.name, *file.json);
  }
  return page_with(files);
}

std::string as_page(std::string_view result) {
  return page_with(Json::array({file_json("", Json::parse(result))}));
}

}  // namespace spillway
