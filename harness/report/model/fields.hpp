// From scores to the fields and cells of a report.
#pragma once

#include <optional>
#include <string>

#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/report/model/report.hpp>

namespace spillway {

// A number, or null.
Json nullable(std::optional<double> number);
// A mean of counts, written as a whole number where it is one.
Json count_or_mean(double number);

// Made if it is new. A dot in the name goes into an object.
Json& field_of(Json& run, const Measure& measure);

// Adds or renews the field of each score that is shown in all these places, up to `last` if that is given.
void put_scores(Json& run, const Scores& scores, unsigned shown = kAsField, const Measure* last = nullptr);

// The field "by_seed", from which a summary pools seeds and pairs them.
void put_seeds(Json& run, const Scores& scores);

// As its unit is written in a table.
std::string format_score(const Measure& measure, std::optional<double> value);

std::string heading_of(const Measure& measure);
// A line that says what a column means.
std::string legend_of(const Measure& measure);
inline constexpr const char* kLoadLegend = "load      one tuple in this many may be kept\n";

}  // namespace spillway
