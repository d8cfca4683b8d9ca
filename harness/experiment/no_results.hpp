#pragma once

#include <spillway/harness/experiment/join_job.hpp>
#include <spillway/harness/support/console.hpp>

namespace spillway {

// Says that the join is empty, and shows what may be why: each side's keys and times.
void explain_no_results(const JoinJob& job, Console& console);

// A key for people, its parts separated by commas.
std::string spell_key(std::string_view key);

}  // namespace spillway
