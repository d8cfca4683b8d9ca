#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <spillway/harness/formats/parquet/module.hpp>

namespace spillway {
namespace {

void require(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value value_of(arrow::Result<Value> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

std::unique_ptr<parquet::ParquetFileReader> open_file(const char* path) {
  parquet::ReaderProperties properties;
  properties.set_page_checksum_verification(true);

  return parquet::ParquetFileReader::Open(value_of(arrow::io::ReadableFile::Open(path)), properties);
}

// Such a column is read faster as indices. A large dictionary would be copied into every batch.
bool has_few_texts(const parquet::FileMetaData& file, int column) {
  constexpr std::int64_t kSmallDictionaryBytes = 4096;
  const parquet::ColumnDescriptor& type = *file.schema()->Column(column);
  if (!type.logical_type()->is_string() || type.max_repetition_level() > 0 || file.num_row_groups() == 0)
    return false;
  const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = file.RowGroup(0)->ColumnChunk(column);
  return chunk->has_dictionary_page() &&
         chunk->data_page_offset() - chunk->dictionary_page_offset() <= kSmallDictionaryBytes;
}

std::unique_ptr<parquet::arrow::FileReader> open_reader(
    std::unique_ptr<parquet::ParquetFileReader> file,
    arrow::TimeUnit::type int96_unit = arrow::TimeUnit::NANO) {
  // Small enough to stay in cache.
  constexpr std::int64_t kRowsInBatch = 4096;
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_batch_size(kRowsInBatch);
  properties.set_arrow_extensions_enabled(true);
  properties.set_coerce_int96_timestamp_unit(int96_unit);
  for (int column = 0; column < file->metadata()->num_columns(); ++column)
    properties.set_read_dictionary(column, has_few_texts(*file->metadata(), column));
  // A writer's own types, such as Polars' Int128, may be unknown to Arrow. Those of Parquet then serve.
  const std::shared_ptr<const arrow::KeyValueMetadata>& notes = file->metadata()->key_value_metadata();
  std::shared_ptr<arrow::Schema> schema;
  if (notes &&
      !parquet::arrow::FromParquetSchema(file->metadata()->schema(), properties, notes, &schema).ok())
    require(std::const_pointer_cast<arrow::KeyValueMetadata>(notes)->Delete("ARROW:schema"));
  return value_of(
      parquet::arrow::FileReader::Make(arrow::default_memory_pool(), std::move(file), properties));
}

// The file's columns for each leaf: a list or a map may have several.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
void add_leaves(const parquet::arrow::SchemaField& field, bool is_in_leaf,
                std::vector<std::vector<int>>& leaves) {
  const arrow::DataType* type = field.field->type().get();
  const bool is_leaf = !is_in_leaf && type->storage_id() != arrow::Type::STRUCT;
  if (is_leaf) leaves.emplace_back();
  if (field.is_leaf()) leaves.back().push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children)
    add_leaves(child, is_in_leaf || is_leaf, leaves);
}

// Arrow lets INT96 wrap round in nanoseconds, so that 9999-12-31 would pass for a day in 1816.
bool fits_in_nanoseconds(parquet::ParquetFileReader& file, int column) {
  constexpr std::int64_t kMaxDays = 106'750;
  if (file.metadata()->schema()->Column(column)->physical_type() != parquet::Type::INT96) return true;
  std::vector<parquet::Int96> times(4096);
  std::vector<std::int16_t> definitions(times.size());
  std::vector<std::int16_t> repetitions(times.size());
  const auto is_far = [](const parquet::Int96& time) {
    return std::abs(time.value[2] - parquet::kJulianToUnixEpochDays) > kMaxDays;
  };
  for (int group = 0; group < file.metadata()->num_row_groups(); ++group) {
    const auto reader = std::static_pointer_cast<parquet::Int96Reader>(file.RowGroup(group)->Column(column));
    for (std::int64_t count = 0; reader->ReadBatch(std::ssize(times), definitions.data(), repetitions.data(),
                                                   times.data(), &count) > 0;) {
      if (std::any_of(times.begin(), times.begin() + count, is_far)) return false;
    }
  }
  return true;
}

// Keeps the file open, and passes on no array whose offsets or indices would lead outside it.
class CheckedRows final : public arrow::RecordBatchReader {
 public:
  CheckedRows(std::unique_ptr<parquet::arrow::FileReader> file, const std::vector<int>& columns)
      : file_(std::move(file)) {
    std::vector<int> groups(static_cast<std::size_t>(file_->num_row_groups()));
    std::iota(groups.begin(), groups.end(), 0);
    rows_ = value_of(file_->GetRecordBatchReader(groups, columns));
  }

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return rows_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      require(rows_->ReadNext(batch));
      if (*batch) {
        rows_read_ += (*batch)->num_rows();
        return (*batch)->ValidateFull();
      }
      const std::int64_t listed = file_->parquet_reader()->metadata()->num_rows();
      return rows_read_ == listed
                 ? arrow::Status::OK()
                 : arrow::Status::Invalid("it has ", rows_read_, " of its ", listed, " rows");
    } catch (const std::exception& error) {
      return arrow::Status::Invalid(error.what());
    }
  }

 private:
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> rows_;
  std::int64_t rows_read_ = 0;
};

template <class Work>
bool attempt(std::span<char> why, Work work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    why[std::string_view(error.what()).copy(why.data(), why.size() - 1)] = '\0';
    return false;
  }
}

bool read_schema(const char* path, ArrowSchema& exported, std::span<char> why) {
  return attempt(why, [&] {
    std::shared_ptr<arrow::Schema> schema;
    require(open_reader(open_file(path))->GetSchema(&schema));
    require(arrow::ExportSchema(*schema, &exported));
  });
}

bool read_rows(const char* path, std::span<const std::size_t> wanted, ArrowArrayStream& rows,
               std::span<char> why) {
  return attempt(why, [&] {
    std::unique_ptr<parquet::arrow::FileReader> reader = open_reader(open_file(path));
    std::vector<std::vector<int>> leaves;
    for (const parquet::arrow::SchemaField& field : reader->manifest().schema_fields)
      add_leaves(field, false, leaves);
    std::vector<int> columns;
    for (const std::size_t leaf : wanted)
      columns.insert(columns.end(), leaves.at(leaf).begin(), leaves.at(leaf).end());
    if (!std::ranges::all_of(
            columns, [&](int column) { return fits_in_nanoseconds(*reader->parquet_reader(), column); }))
      reader = open_reader(open_file(path), arrow::TimeUnit::MICRO);
    require(arrow::ExportRecordBatchReader(std::make_shared<CheckedRows>(std::move(reader), columns), &rows));
  });
}

}  // namespace

extern "C" const ParquetModule spillway_parquet_1{&read_schema, &read_rows};

}  // namespace spillway
