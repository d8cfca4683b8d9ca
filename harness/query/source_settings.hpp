#pragma once

#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/trace/trace_spec.hpp>

namespace spillway {

// How files are written, and which rows to take. Every command that reads a file has these.
SettingGroup table_settings();
ReadOptions read_options(const Request& request);

// How times are written.
SettingGroup time_settings();
// Both groups, as a trace with no sources yet.
TraceSpec read_trace_settings(const Request& request);

// The columns that a role's setting names, or else `usual`.
ColumnSelector read_selector(const Options& settings, const Role& role, std::string_view usual = {});
// The same for the second source, whose setting starts with right- and defaults to the first's.
ColumnSelector read_right_selector(const Options& settings, const Role& role, const ColumnSelector& left);

}  // namespace spillway
