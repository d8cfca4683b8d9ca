#pragma once

#include <optional>
#include <string>

#include <spillway/harness/experiment/aggregate_job.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

// What every aggregate report opens with: a line for each query, and the fields "input", "queries" and
// "exact".
Report aggregate_summary(const AggregateJob& job, bool lists_answers);

// To four digits, or "-".
std::string spell_figure(std::optional<double> figure);

}  // namespace spillway
