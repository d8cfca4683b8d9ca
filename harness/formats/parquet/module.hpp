// Apache Arrow's Parquet reader brings over a hundred shared objects, so it is a module that is loaded on
// first use.
#pragma once

#include <cstddef>
#include <span>

#include <spillway/harness/formats/arrow/c_interface.hpp>

namespace spillway {

// Both give false for a bad file, and write why, with a NUL at its end.
struct ParquetModule {
  bool (*read_schema)(const char* path, ArrowSchema& schema, std::span<char> why);
  // Only these leaves are read, a row group at a time. They are counted in order through all structs.
  bool (*read_rows)(const char* path, std::span<const std::size_t> leaves, ArrowArrayStream& rows,
                    std::span<char> why);
};

// The name of the module's one symbol, whose number rises when the struct changes.
inline constexpr const char* kParquetModuleSymbol = "spillway_parquet_1";

}  // namespace spillway
