// What the reports of aggregates share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <spillway/harness/report/render/reports.hpp>

namespace spillway {

Json window_json(const AggregateJob& job, const Query& query, Time start);

// The columns, cells and fields that tell one run from another.
std::vector<std::string> naming_heading(const AggregateJob& job);
std::vector<std::string> naming_cells(const AggregateJob& job, const AggregateRun& run);
Json naming_json(const AggregateJob& job, const AggregateRun& run);

// The fields "worst_group" and "worst_window" of a run.
void add_worst(const AggregateJob& job, const AggregateRun& run, Json& json);

// The lists "by_group" and "target_loads", and their tables.
void add_groups(const AggregateJob& job, const AggregateComparison& comparison, Report& report);
void add_bearable_loads(const AggregateJob& job, const AggregateComparison& comparison, Report& report);

// The list "statistics" of a timed run that has several. Returns their table.
std::string add_statistics(std::span<const NamedScores> statistics, const std::string& run_name, Json& run);

}  // namespace spillway
