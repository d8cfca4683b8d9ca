#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <spillway/harness/table/batch_source.hpp>

namespace spillway {

using OpenPart = std::function<std::unique_ptr<BatchSource>(std::size_t part)>;

// Several tables with the same columns as one stream, merged by the time in that column of the request, and
// among equal times by their order. A part is open only while its times are due. Its schema has the name of
// the part that gave the last batch.
std::unique_ptr<BatchSource> merge_by_time(std::string name, std::size_t parts, OpenPart open,
                                           std::optional<std::size_t> time);

// Throws UserError unless the rows of both can be written as one table.
void require_same_form(const TableSchema& first, const TableSchema& other);

}  // namespace spillway
