#pragma once

#include <optional>

#include <spillway/harness/experiment/join/join_job.hpp>

namespace spillway {

// The exact join's state depends only on the last window, so threads can each count a stretch of a long
// trace, after replaying the window before it. Gives nothing where that would not pay, or more than counts is
// needed.
std::optional<ExactJoin> count_exact_in_stretches(const JoinJob& job, const Context& context);

}  // namespace spillway
