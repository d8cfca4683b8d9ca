#pragma once

#include <memory>
#include <string>

#include <spillway/harness/formats/bytes/input_files.hpp>
#include <spillway/harness/formats/read_options.hpp>
#include <spillway/harness/support/context.hpp>
#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

// CSV or JSON Lines.
std::unique_ptr<BatchSource> open_text_table(const InputFile& file, const ReadOptions& options,
                                             const TableRequest& request, Context& context);

}  // namespace spillway
