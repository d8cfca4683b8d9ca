#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/formats/arrow/arrow_type.hpp>

namespace spillway {

using ArrowBatch = std::shared_ptr<const ArrowArray>;

// Some columns of a table, batch by batch.
struct ArrowStream {
  std::vector<ArrowLeaf> leaves;
  std::function<ArrowBatch()> next;  // null at the end
};

// Of the C stream that `start` fills in. Its faults are UserErrors about the table of that name.
ArrowStream read_arrow_stream(const std::function<void(ArrowArrayStream&)>& start, const std::string& name);

// A table that can be read any number of times.
struct ArrowSource {
  std::vector<ArrowLeaf> leaves;
  // A stream of only these leaves. Its types count, for a source that converts a column only when asked.
  std::function<ArrowStream(std::span<const std::size_t> leaves)> open;
};

// Reads the stream to its end, and keeps its batches as they are.
ArrowSource hold_in_memory(const ArrowStream& stream);

std::int64_t count_rows(const ArrowSource& source);

// What a program that calls the harness hands over, in place of files.
struct GivenTables {
  std::map<std::string, ArrowSource, std::less<>> by_operand{};
  std::function<ArrowSource(const std::string& path)> read_parquet{};  // if it has a reader of its own
};

}  // namespace spillway
