// What each experiment found, as a report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <spillway/harness/experiment/aggregate/aggregate_job.hpp>
#include <spillway/harness/experiment/aggregate/compare_aggregate.hpp>
#include <spillway/harness/experiment/bench/bench.hpp>
#include <spillway/harness/experiment/bounds/bounds.hpp>
#include <spillway/harness/experiment/inspect/inspect.hpp>
#include <spillway/harness/experiment/join/compare_join.hpp>
#include <spillway/harness/experiment/join/join_job.hpp>
#include <spillway/harness/experiment/overload/overload_runs.hpp>
#include <spillway/harness/report/model/fields.hpp>

namespace spillway {

// `style` is how the fields that hold sentences name a setting.
Report compare_report(const Comparison& comparison, SettingStyle style = &in_backticks);
Report aggregate_report(const AggregateJob& job, const AggregateComparison& comparison, bool lists_answers);

// These add the runs to the summary of a join or an aggregate. `rules` are a join's.
Report bench_report(Report summary, const Bench& bench, const std::optional<JoinRules>& rules);
Report overload_report(Report summary, const OverloadResult& result);

// A call of `compare join` that would run on what was inspected.
struct NextStep {
  std::string command;               // empty if there is none
  std::vector<std::string> guessed;  // what is in it that the user did not give
  std::string why_none{};            // a message
};

Report inspect_report(const Inspection& inspection, const NextStep& next);
// The policies and workloads, with their parameters.
Report list_report(const PolicyRegistry& registry);
Report topology_report(const Topology& topology);

// What every aggregate report opens with: a line for each query, and the fields "input", "queries" and
// "exact".
Report aggregate_summary(const AggregateJob& job, bool lists_answers);

// What every join report opens with: two lines of text, and the fields "input", "join" and "exact".
Report summary_report(const JoinSummary& summary);

Json input_json(const InputCounts& input);

// In tuples, or in bytes where a tuple's size is known.
std::string format_memory(std::size_t memory, const JoinRules& rules);
// What a table calls the limit.
const char* limit_name(const JoinRules& rules);

// A bound's range for each measure, which is empty where that does not apply.
inline Range results_of(const Bound& bound) { return bound.results; }
inline Range importance_of(const Bound& bound) { return bound.importance.value_or(Range{}); }
inline Range archive_of(const Bound& bound) { return bound.archive.value_or(Range{}); }
inline Range complete_results_of(const Bound& bound) { return bound.complete_results.value_or(Range{}); }

Report bound_report(const JoinBounds& result);

// With `lists_every_size`, the bounds are the whole curve rather than the sizes asked for.
Report static_report(const StaticBounds& result, bool lists_every_size);

Json range_json(const Range& range, double wanted_gap);
// The "bounds" field, which `compare` has too.
Json bounds_json(std::span<const Bound> bounds, const ExactJoin& exact, double wanted_gap);

// One line on how close the brackets came.
std::string gap_verdict(std::span<const Bound> bounds, double wanted_gap);

// Adds the table and the field "sizing", which then is what CSV shows.
void add_sizing(const Comparison& comparison, Report& report);
// Add the fields "engines" and "engine_notes", and "latenesses", each with its table.
void add_engines(const Comparison& comparison, Report& report, SettingStyle style);
void add_latenesses(const Comparison& comparison, Report& report);

const char* engine_title(Engine engine);
// Completes "There is no setting, since".
std::string explain_no_setting(const EngineSetting& setting);

}  // namespace spillway
