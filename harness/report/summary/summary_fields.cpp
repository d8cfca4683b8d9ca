#include <algorithm>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/summary/summary_report.hpp>

namespace spillway {
namespace {

Json size_field(std::optional<double> size) { return size && *size >= 0 ? count_or_mean(*size) : Json(); }

// The fields that say which cell it is.
Json place_fields(const ResultSummary& summary, const CellFigure& cell, std::optional<double> memory) {
  const GridSize& size = cell.key->size;
  const bool is_load = size.kind == GridSize::Kind::Load || size.kind == GridSize::Kind::OfferedLoad;
  Json json = Json::object();
  json["experiment"] = summary.grid.traces[cell.key->trace].name;
  json["policy"] = summary.policy_of(cell);
  json["memory"] = size_field(size.kind == GridSize::Kind::Tuples ? size.value : memory);
  json["memory_share"] = size.kind == GridSize::Kind::Share ? Json(size.value) : Json();
  json["load"] = is_load ? size_field(size.value) : Json();
  return json;
}

Json cell_fields(const ResultSummary& summary, const CellFigure& cell) {
  const std::vector<const StoredCall*>& unfinished = cell.cell->unfinished;
  const auto failed = std::ranges::find_if(unfinished, &StoredCall::has_failed);
  Json json = place_fields(summary, cell, cell.memory);
  json["mean"] = nullable(cell.mean);
  json["low"] = nullable(cell.low);
  json["high"] = nullable(cell.high);
  json["seeds"] = cell.seeds;
  json["status"] = cell.status();
  json["unfinished"] = unfinished.size();
  json["error"] = failed != unfinished.end() ? Json((*failed)->error) : Json();
  json["bracketed"] = cell.at_most.has_value();
  json["at_most"] = nullable(cell.at_most);
  json["sees_future"] = cell.any_run_has("sees_future", true);
  json["over_rate"] = cell.is_over_rate;
  if (!summary.has_baseline()) return json;
  const bool is_paired = cell.against != nullptr;
  json["against"] = is_paired ? Json(summary.policy_of(*cell.against)) : Json();
  json["ratio"] = nullable(cell.ratio);
  json["outcome"] =
      is_paired ? Json(std::array{"win", "tie", "loss"}.at(static_cast<std::size_t>(cell.outcome))) : Json();
  json["p_value"] = nullable(cell.p_value);
  return json;
}

Json standing_fields(const ResultSummary& summary, const Standing& standing) {
  Json json = Json::object();
  json["policy"] = summary.grid.policies[standing.policy];
  json["geometric_mean"] = nullable(standing.geometric_mean);
  json["worst"] = standing.worst != nullptr ? nullable(summary.value_of(*standing.worst)) : Json();
  // With no such cell its fields are null, so that CSV keeps its columns.
  const Json worst =
      standing.worst != nullptr ? place_fields(summary, *standing.worst, standing.worst->memory) : Json();
  for (const char* name : {"experiment", "memory", "memory_share", "load"})
    json["worst_cell"][name] = field(worst, name);
  json["cells"] = standing.cells;
  json["missing"] = summary.places - standing.cells;
  json["zeros"] = standing.zeros;
  json["geometric_mean_without_zeros"] = nullable(standing.without_zeros);
  json["sees_future"] = standing.sees_future;
  json["over_rate"] = standing.is_over_rate;
  if (!summary.has_baseline()) return json;
  for (std::size_t at = 0; const char* name : {"wins", "ties", "losses"})
    json[name] = standing.outcomes.at(at++);
  json["p_value"] = nullable(standing.p_value);
  return json;
}

void add_run_fields(const ResultSummary& summary, const CellFigure& cell, Json& runs) {
  const auto add = [&](const SeedValue& own, const char* status) {
    Json& json = runs.emplace_back(
        place_fields(summary, cell, own.run != nullptr ? number_at(*own.run->run, "memory") : std::nullopt));
    json["seed"] = own.seed;
    json["seeds"] = own.seeds;
    json["measure"] = summary.measure().name;
    json["value"] = nullable(own.value);
    json["status"] = status;
  };
  for (const SeedValue& own : cell.values)
    add(own, own.value ? "done" : field(*own.run->run, "fits") == false ? "no fit" : "no value");
  for (const StoredCall* call : cell.cell->unfinished)
    add({call->seed()}, call->has_failed ? "failed" : "pending");
}

}  // namespace

Report summary_fields(const ResultSummary& summary, bool lists_runs) {
  Report report{"", std::make_shared<Json>(Json::object()), lists_runs ? "runs" : "cells"};
  Json cells = Json::array();
  Json optima = Json::array();
  Json policies = Json::array();
  Json runs = Json::array();
  for (const CellFigure* cell : summary.cells) {
    if (cell->key->policy != kOptimum) {
      cells.push_back(cell_fields(summary, *cell));
      if (lists_runs) add_run_fields(summary, *cell, runs);
      continue;
    }
    Json& optimum = optima.emplace_back(place_fields(summary, *cell, cell->memory));
    optimum["lower"] = nullable(cell->mean);
    optimum["upper"] = nullable(cell->at_most ? cell->at_most : cell->mean);
  }
  for (const Standing& standing : summary.standings) policies.push_back(standing_fields(summary, standing));
  if (cells.empty() && !lists_runs) report.csv_of = "optima";
  Json& json = *report.json;
  json["measure"] = summary.measure().name;
  json["baseline"] = summary.has_baseline() ? Json(summary.spec.baseline) : Json();
  json["cells"] = std::move(cells);
  json["optima"] = std::move(optima);
  json["policies"] = std::move(policies);
  if (lists_runs) json["runs"] = std::move(runs);
  json["remarks"] = summary_notes(summary, {});
  return report;
}

}  // namespace spillway
