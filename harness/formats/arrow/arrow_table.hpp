#pragma once

#include <memory>

#include <spillway/harness/formats/arrow/arrow_source.hpp>
#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// A table of Arrow arrays. Its rows are written as CSV.
std::unique_ptr<BatchSource> open_arrow_table(const ArrowSource& source, TableFormat format,
                                              const InputFile& file, const ReadOptions& options,
                                              const TableRequest& request, const Context& context);

}  // namespace spillway
