#include <array>
#include <filesystem>

#include <dlfcn.h>

#include <spillway/harness/formats/arrow/arrow_table.hpp>
#include <spillway/harness/formats/parquet/module.hpp>
#include <spillway/harness/formats/parquet/parquet_table.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// It is never unloaded, since Arrow does not allow for that.
const ParquetModule& load_parquet_module(const std::string& name) {
  std::error_code absent;
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", absent).parent_path();
  for (const char* place : {"parquet", "../lib/spillway"}) {
    const std::filesystem::path path = folder / place / "spillway_parquet.so";
    if (!std::filesystem::exists(path, absent)) continue;
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    const void* module = library != nullptr ? dlsym(library, kParquetModuleSymbol) : nullptr;
    if (module == nullptr)
      refuse("{} is Parquet, whose reader does not load ({}); build it again with ./run parquet", name,
             dlerror());
    return *static_cast<const ParquetModule*>(module);
  }
  refuse(
      "{} is Parquet, which this build cannot read; add the reader with ./run parquet in Spillway's sources, "
      "or export the table as CSV",
      name);
}

ArrowSource read_with_module(const InputFile& file) {
  const ParquetModule& module = load_parquet_module(file.name());
  const std::string path = file.path == "-" ? "/dev/stdin" : file.path;
  const auto require = [name = file.name()](const auto& read) {
    std::array<char, 400> why{};
    if (!read(why))
      refuse("{} is cut off, damaged or encrypted Parquet ({}); copy or export it again", name,
             printable(trimmed(why.data())));
  };
  ArrowOwned<ArrowSchema> schema;
  require([&](std::span<char> why) { return module.read_schema(path.c_str(), *schema.reset(), why); });
  return {leaves_of(*schema), [=, &module](std::span<const std::size_t> leaves) {
            const auto start = [&](ArrowArrayStream& rows) {
              require([&](std::span<char> why) { return module.read_rows(path.c_str(), leaves, rows, why); });
            };
            return read_arrow_stream(start, file.name());
          }};
}

}  // namespace

std::unique_ptr<BatchSource> open_parquet_table(const InputFile& file, const ReadOptions& options,
                                                const TableRequest& request, const Context& context) {
  const bool has_own_reader = options.given && options.given->read_parquet;
  return open_arrow_table(has_own_reader ? options.given->read_parquet(file.path) : read_with_module(file),
                          {.name = "parquet", .has_header = true}, file, options, request, context);
}

}  // namespace spillway
