// What the page's scripts are given, in a browser or not.
#pragma once

#include <span>

#include <spillway/harness/report/summary/summary.hpp>

namespace spillway {

Json measures_json();

// Gives each run "aligned", which holds its share of the peak, and "over_seeds", which holds for each of
// these measures the ends and the mean of its cell's interval. They are lists, which tables leave out.
void mark_runs(const Grid& grid, std::span<const Measure* const> measures);

// The headline, the tables and their notes.
Json summary_json(const ResultSummary& summary);

}  // namespace spillway
