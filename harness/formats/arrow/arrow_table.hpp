#pragma once

#include <functional>
#include <memory>
#include <span>

#include <spillway/harness/formats/arrow/c_interface.hpp>
#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// Starts a stream of only these leaves, which are counted in order through all structs.
using OpenArrowStream = std::function<void(std::span<const std::size_t> leaves, ArrowArrayStream& stream)>;

// A table of Arrow arrays. Its rows are written as CSV.
std::unique_ptr<BatchSource> open_arrow_table(const ArrowSchema& schema, const OpenArrowStream& open,
                                              TableFormat format, const InputFile& file,
                                              const ReadOptions& options, const TableRequest& request,
                                              const Context& context);

}  // namespace spillway
