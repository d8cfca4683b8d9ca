#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/report.hpp>
#include <spillway/harness/support/csv_text.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

using Cells = std::map<std::string, std::string>;

void flatten(const Json& object, const std::string& prefix, std::vector<std::string>& columns, Cells& cells) {
  for (const auto& [key, value] : object.items()) {
    const std::string name = prefix + key;
    if (value.is_object()) flatten(value, name + "_", columns, cells);
    if (value.is_structured()) continue;
    if (std::ranges::find(columns, name) == columns.end()) columns.push_back(name);
    if (!value.is_null())
      cells[name] = value.is_string() ? csv_text(value.get_ref<const std::string&>()) : value.dump();
  }
}

}  // namespace

std::string as_json(const Report& report, const Provenance& provenance) {
  const Machine machine = this_machine();
  Json document{{"format", kResultFormat},
                {"command", provenance.command},
                {"environment",
                 {{"version", machine.version},
                  {"compiler", machine.compiler},
                  {"flags", machine.flags},
                  {"cpu", machine.cpu},
                  {"cores", machine.cores},
                  {"seed", provenance.seed},
                  {"arguments", provenance.arguments}}}};
  Json& plugins = document["environment"]["plugins"] = Json::array();
  for (const PluginRecord& plugin : provenance.plugins) {
    plugins.push_back({{"path", plugin.path},
                       {"hash", plugin.hash},
                       {"join_policies", plugin.join_policies},
                       {"samplers", plugin.samplers}});
    if (!plugin.warnings.empty()) plugins.back()["warnings"] = plugin.warnings;
  }
  document.update(*report.json);
  document["notes"] = provenance.notes;
  // Escaping all but ASCII keeps a trace's control characters away from a terminal.
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

std::string as_csv(const Report& report) {
  std::vector<std::string> columns;
  std::vector<Cells> rows;
  for (const Json& object : report.json->at(report.csv_of)) flatten(object, "", columns, rows.emplace_back());
  // The released columns keep their places, though only a later row may have them.
  std::ranges::stable_partition(columns,
                                [](const std::string& name) { return !name.starts_with("advised_"); });
  std::string text = joined(columns, ",") + '\n';
  for (Cells& row : rows) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::string& column : columns) cells.push_back(row[column]);
    text += joined(cells, ",") + '\n';
  }
  return text;
}

}  // namespace spillway
