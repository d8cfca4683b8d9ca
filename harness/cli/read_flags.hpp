#pragma once

#include <spillway/harness/cli/command.hpp>
#include <spillway/harness/input/duration.hpp>
#include <spillway/harness/input/read_options.hpp>

namespace spillway {

// How files are written, and which rows to take. Every command that reads a file has these.
FlagGroup table_flags();
// How times are written.
FlagGroup time_flags();

ReadOptions read_options(const Options& flags);

// Throws UserError if any of these flags is given. `why` follows its name.
void forbid(const Options& flags, std::initializer_list<std::string_view> names, std::string_view why);

// A length of time from zero up.
std::optional<Duration> read_length(const Options& flags, std::string_view name);

// The columns that a flag names.
Wanted wanted_by(const Options& flags, const std::string& name, const Wanted& otherwise);

// Throws UserError unless --key and --right-key name as many columns.
void require_same_width(const Wanted& key, const Wanted& right_key);

}  // namespace spillway
