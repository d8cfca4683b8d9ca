#pragma once

#include <memory>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// Throws UserError, saying how to get it, if the module is not beside the program.
std::unique_ptr<BatchSource> open_parquet_table(const InputFile& file, const ReadOptions& options,
                                                const TableRequest& request, const Context& context);

}  // namespace spillway
