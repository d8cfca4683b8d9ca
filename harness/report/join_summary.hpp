#pragma once

#include <optional>

#include <spillway/harness/experiment/join_job.hpp>
#include <spillway/harness/report/report.hpp>

namespace spillway {

// What every join report opens with: two lines of text, and the fields "input", "join" and "exact".
Report summary_report(const JoinSummary& summary);

Json input_json(const InputCounts& input);

// A number, or null.
Json nullable(std::optional<double> number);
// A mean of counts, written as a whole number where it is one.
Json count_or_mean(double number);

// In tuples, or in bytes where a tuple's size is known.
std::string spell_memory(std::size_t tuples, std::uint64_t row_bytes);

}  // namespace spillway
