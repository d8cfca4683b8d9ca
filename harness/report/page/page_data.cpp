#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/page/page_data.hpp>
#include <spillway/harness/report/summary/summary_report.hpp>

namespace spillway {

Json measures_json() {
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

void mark_runs(const Grid& grid, std::span<const Measure* const> measures) {
  for (const Measure* measure : measures) {
    for (const CellFigure& cell : measure_cells(grid, *measure)) {
      if (cell.seeds < 2 || !cell.low) continue;
      const Json interval = Json::array({nullable(cell.low), nullable(cell.mean), nullable(cell.high)});
      for (const StoredRun& run : cell.cell->runs) {
        Json& all = (*run.run)["over_seeds"];
        if (!all.is_object()) all = Json::object();
        all[std::string(measure->name)] = interval;
      }
    }
  }
  for (const auto& [key, cell] : grid.cells) {
    for (const StoredRun& run : cell.runs) {
      if (key.size.kind == GridSize::Kind::Share) (*run.run)["aligned"] = Json::array({key.size.value});
    }
  }
}

Json summary_json(const ResultSummary& summary) {
  const Sheets all = summary_sheets(summary);
  Json json = Json::object();
  json["headline"] = summary_headline(summary);
  json["traces"] = summary.grid.traces.size();
  json["notes"] = all.notes;
  for (const Sheet& sheet : all.sheets) {
    Json& own = json["sheets"].emplace_back();
    own["title"] = sheet.title;
    own["heading"] = sheet.heading;
    own["textColumns"] = sheet.text_columns;
    own["rows"] = Json::array();
    for (const Sheet::Row& row : sheet.rows) {
      Json& line = own["rows"].emplace_back();
      line["cells"] = row.cells;
      line["best"] = std::vector<int>(row.is_best.begin(), row.is_best.end());
    }
  }
  return json;
}

}  // namespace spillway
