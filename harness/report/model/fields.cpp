#include <algorithm>

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {

Json nullable(std::optional<double> number) { return number ? Json(*number) : Json(); }

Json count_or_mean(double number) {
  const auto whole = static_cast<std::uint64_t>(std::min(number, 0x1p63));
  return static_cast<double>(whole) == number ? Json(whole) : Json(number);
}

Json& field_of(Json& run, const Measure& measure) {
  Json* field = &run;
  for (const std::string& name : split(measure.name, '.')) field = &(*field)[name];
  return *field;
}

void put_scores(Json& run, const Scores& scores, unsigned shown, const Measure* last) {
  for (const auto& [measure, value, spread, seeds, by_seed] : scores.entries()) {
    if ((measure->shown & shown) != shown || (last != nullptr && measure > last)) continue;
    field_of(run, *measure) = value && (measure->unit == Unit::Count || measure->unit == Unit::Bytes)
                                  ? count_or_mean(*value)
                                  : nullable(value);
  }
}

void put_seeds(Json& run, const Scores& scores) {
  for (const Scores::Entry& score : scores.entries()) {
    if (score.by_seed.size() < 2 || score.measure->name == "ns_per_event" ||
        score.measure->name == "worst_group_error")
      continue;
    Json& values = field_of(run["by_seed"], *score.measure) = Json::array();
    for (const std::optional<double> value : score.by_seed) values.push_back(nullable(value));
  }
}

std::string format_score(const Measure& measure, std::optional<double> value) {
  if (measure.unit == Unit::Share) return percent(value);
  if (value && measure.unit == Unit::Bytes) return format_bytes(*value);
  if (value && measure.unit == Unit::Count) return with_commas(rounded(*value));
  if (value && measure.unit == Unit::Nanoseconds) return format_nanoseconds(*value);
  return value && measure.unit == Unit::Deviations ? fmt::format("{:.3f}", *value) : format_figure(value);
}

std::string heading_of(const Measure& measure) {
  return absl::StrReplaceAll(
      std::string(measure.name),
      {{"_", " "}, {"aggregate.", ""}, {"group_error", "group"}, {"window_error", "window"}});
}
std::string legend_of(const Measure& measure) {
  return fmt::format("{:8}  {}\n", heading_of(measure), measure.meaning);
}

}  // namespace spillway
