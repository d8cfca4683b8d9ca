// The way from a path to its batches, whatever its format.
#pragma once

#include <optional>
#include <string>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/table/merged_source.hpp>
#include <spillway/harness/table/table_reader.hpp>

namespace spillway {

// Whether it names a table in memory.
bool is_given(std::string_view operand, const GivenTables* given);

// That table, or else the files that the operand names.
std::vector<InputFile> list_tables(const std::string& operand, const ReadOptions& options,
                                   const Context& context);

// Throws UserError if the table lacks a column that is not optional.
TableReader open_table(const InputFile& file, const ReadOptions& options, const TableRequest& request,
                       Context& context);

// All the files that an operand names, as one stream in time order.
TableReader open_stream(const std::string& operand, const ReadOptions& options, const TableRequest& request,
                        Context& context, const ClockCheck& check = {});

// For a file with no column named `time`: one that holds times by its name and its first rows. Gives nothing
// for a pipe, which cannot be read twice.
std::optional<std::string> guess_time_column(const InputFile& file, ReadOptions options, Context& context);

}  // namespace spillway
