#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/report/page/page.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {

// The sources in page/ and Chart.js, as page/embed.cmake joins them.
std::string_view page_template();

namespace {

void require_charts(const ResultFile& file) {
  for (const char* list : {"runs", "bounds", "replays", "results"}) {
    const auto found = file.json->find(list);
    if (found != file.json->end() && found->is_array()) return;
  }
  refuse("{}: this result of '{}' has no runs or bounds to chart; give one of compare, bench, bound or sweep",
         file.name, file.command);
}

Json charted_measures() {
  constexpr std::array kUnits{"share", "count", "amount", "deviations", "nanoseconds", "per_second", "bytes"};
  Json measures = Json::array();
  for (const Measure& measure : kMeasures) {
    measures.push_back({{"name", measure.name},
                        {"unit", kUnits.at(static_cast<std::size_t>(measure.unit))},
                        {"title", measure.title},
                        {"meaning", measure.meaning},
                        {"label", measure.axis},
                        {"charted", (measure.shown & kInChart) != 0}});
  }
  return measures;
}

std::string page_with(const Json& files) {
  constexpr std::string_view kPlace = "{{results}}";
  const std::string frame =
      absl::StrReplaceAll(std::string(page_template()), {{"{{measures}}", charted_measures().dump()}});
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
    files += Json{{"name", file.name}, {"result", *file.json}};
  }
  return page_with(files);
}

std::string as_page(std::string_view result) {
  return page_with(Json::array({Json{{"name", ""}, {"result", Json::parse(result)}}}));
}

}  // namespace spillway
