// The settings of an operator that its caller feeds: those of the filter that need no row to wait.
#pragma once

#include <vector>

#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

std::vector<Setting> pushed_join_settings();
std::vector<Setting> pushed_sampler_settings();

// A batch may be empty. One thread reads it, since its rows would only have to cross to the caller's core.
inline void read_as_batches(TraceSpec& trace) { trace.may_be_empty = trace.read.chunking.is_live = true; }

// For one event, which has no columns to test.
void require_no_filters(const TraceSpec& trace);
// For a number that comes with one event. Throws UserError unless its role allows it.
void require_allowed(const Role& role, double number);

}  // namespace spillway
