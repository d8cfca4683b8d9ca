#pragma once

#include <spillway/harness/report/summary/sheet.hpp>
#include <spillway/harness/report/summary/summary.hpp>

namespace spillway {

struct SummaryTables {
  bool cells = true;
  bool ratios = false;
  bool policies = true;
  bool runs = false;
};

Sheets summary_sheets(const ResultSummary& summary, const SummaryTables& tables = {});
// Sentences on mistyped hooks, samplers over their rate, unfinished calls, and traces that lack the measure.
std::vector<std::string> gaps_in(const ResultSummary& summary);
// What the tables' marks mean, and all that they leave out.
std::vector<std::string> summary_notes(const ResultSummary& summary, const SummaryTables& tables);
// One sentence on all the traces.
std::string summary_headline(const ResultSummary& summary);
// A mean, or with a baseline a ratio.
std::string format_standing(const ResultSummary& summary, std::optional<double> value);

// Its fields, with no text.
Report summary_fields(const ResultSummary& summary, bool lists_runs);

}  // namespace spillway
