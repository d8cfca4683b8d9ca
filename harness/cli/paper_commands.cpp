#include <filesystem>

#include <nlohmann/json.hpp>

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/report/page/page.hpp>
#include <spillway/harness/report/plot/plot.hpp>
#include <spillway/harness/report/summary/summary_report.hpp>
#include <spillway/harness/support/output.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr const char* kResultOperands =
    "results from --format json, or folders of sweeps; - is standard input";

std::vector<ResultFile> read_results(const Call& call) {
  if (call.operands.empty())
    refuse("{} needs a result: a file from `format` json, or a sweep's folder", call.command);
  std::vector<ResultFile> results;
  results.reserve(call.operands.size());
  for (const std::string& operand : call.operands) {
    const auto given = call.documents.find(operand);
    results.push_back(given != call.documents.end() ? parse_result(given->second, operand)
                                                    : read_result_file(operand, call.context));
  }
  return results;
}

SummaryTables read_tables(const Options& settings) {
  if (settings.has("runs")) {
    forbid(settings, {"tables", "baseline"}, message("has no effect on the rows of `runs`"));
    return {.cells = false, .policies = false, .runs = true};
  }
  SummaryTables tables{.cells = false, .policies = false};
  for (const std::string& name : settings.list("tables", "cells,policies")) {
    if (name != "cells" && name != "ratios" && name != "policies")
      refuse("`tables`: {} is not one of cells, ratios, policies", in_quotes(name));
    (name == "cells" ? tables.cells : name == "ratios" ? tables.ratios : tables.policies) = true;
  }
  if (tables.ratios && !settings.has("baseline")) refuse("`tables` ratios needs a `baseline`");
  return tables;
}

Report run_summarize(const Call& call) {
  const SummaryTables tables = read_tables(call.settings);
  SummarySpec spec = read_summary_spec(call.settings);
  const std::vector<ResultFile> files = read_results(call);
  const ResultSummary summary(files, std::move(spec));
  Report report = summary_fields(summary, tables.runs);
  if (tables.policies && !tables.cells && !tables.ratios) report.csv_of = "policies";
  const Format format = read_format(call);
  if (format == Format::AsCsv && call.settings.has("tables") && tables.policies &&
      report.csv_of != "policies")
    refuse("`tables`: CSV holds one table; ask for cells and for policies in turn");
  if (format == Format::AsJson || format == Format::AsCsv) return report;
  report.text = (format == Format::AsLatex      ? as_latex
                 : format == Format::AsMarkdown ? as_markdown
                                                : as_text)(summary_sheets(summary, tables));
  return report;
}

void run_plot(const Call& call) {
  const PlotSpec plot = read_plot_spec(call.settings);
  SummarySpec spec = read_summary_spec(call.settings);
  const std::vector<ResultFile> files = read_results(call);
  const ResultSummary summary(files, std::move(spec));
  write_plot(summary, plot, call.context);
  for (const std::string& note : gaps_in(summary)) call.context.note(note);
}

void run_report(const Call& call) {
  const std::string out = call.settings.text("out", "-");
  for (const std::string& operand : call.operands) {
    std::error_code absent;
    if (std::filesystem::equivalent(operand, out, absent) && !std::filesystem::is_directory(out, absent))
      refuse("--out {} would overwrite an input; name another file", out);
  }
  const std::vector<ResultFile> results = read_results(call);
  if (out != "-") check_page_file(call, "out");
  write_whole(out, as_page(results));
}

}  // namespace

std::string summary_of_sweep(const Report& sweep) try {
  const std::array files{ResultFile{"", "sweep", sweep.json}};
  return "\n" + as_text(summary_sheets(ResultSummary(files, {})));
} catch (const UserError&) {
  return "";  // it has nothing to summarize
}

std::vector<Command> paper_commands() {
  const SettingGroup summary{
      "Summary",
      {{"baseline", "POLICY|best-published",
        "compare each policy with that one, or with the best published in each cell"},
       {"tables", "T[,T]", "any of cells, ratios and policies (default cells,policies)"},
       {"runs", "", "the long form: a row for each trace, seed, policy and size"},
       {"format", "table|json|csv|markdown|latex", "how to write it (default table)"}}};
  return {{"summarize",
           "Make one table of policy by trace, with intervals over the seeds",
           kResultOperands,
           "summarize paper/result.json --baseline prob --format latex",
           {selection_settings(), summary},
           &run_summarize},
          {"plot",
           "Draw a measure as PDF or SVG, with a panel for each trace",
           kResultOperands,
           "plot paper/result.json --measure of_optimum --out figure.pdf",
           {selection_settings(), plot_settings()},
           &run_plot},
          {"report",
           "Make one page of charts and tables from results; it works offline",
           kResultOperands,
           "report result.json --out report.html",
           {{"Output", {{"out", "FILE.html", "where to write the page (default: standard output)"}}}},
           &run_report}};
}

}  // namespace spillway
