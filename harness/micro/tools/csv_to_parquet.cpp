// csv_to_parquet IN OUT, for the reader's benchmark. It writes as pyarrow does by default, with Snappy.
#include <cstdio>

#include <arrow/csv/reader.h>
#include <arrow/io/file.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>

namespace {

arrow::Status convert(const char* from, const char* to) {
  namespace csv = arrow::csv;
  ARROW_ASSIGN_OR_RAISE(const auto input, arrow::io::ReadableFile::Open(from));
  ARROW_ASSIGN_OR_RAISE(
      const auto reader,
      csv::TableReader::Make(arrow::io::default_io_context(), input, csv::ReadOptions::Defaults(),
                             csv::ParseOptions::Defaults(), csv::ConvertOptions::Defaults()));
  ARROW_ASSIGN_OR_RAISE(const auto table, reader->Read());
  ARROW_ASSIGN_OR_RAISE(const auto output, arrow::io::FileOutputStream::Open(to));
  return parquet::arrow::WriteTable(
      *table, arrow::default_memory_pool(), output, parquet::DEFAULT_MAX_ROW_GROUP_LENGTH,
      parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build());
}

}  // namespace

int main(int count, char** arguments) try {
  const arrow::Status status =
      count == 3 ? convert(arguments[1], arguments[2]) : arrow::Status::Invalid("give IN and OUT");
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.ToString().c_str());
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
