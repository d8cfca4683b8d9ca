#include <algorithm>

#include <absl/strings/ascii.h>

#include <spillway/harness/formats/arrow/arrow_table.hpp>
#include <spillway/harness/formats/bytes/byte_source.hpp>
#include <spillway/harness/formats/cells/column_binding.hpp>
#include <spillway/harness/formats/open_table.hpp>
#include <spillway/harness/formats/parquet/parquet_table.hpp>
#include <spillway/harness/formats/text/text_table.hpp>
#include <spillway/harness/support/text.hpp>
#include <spillway/harness/table/merged_source.hpp>
#include <spillway/harness/table/replayed_source.hpp>

namespace spillway {
namespace {

std::unique_ptr<BatchSource> open_source(const InputFile& file, const ReadOptions& options,
                                         const TableRequest& request, Context& context) {
  if (is_given(file.path, options.given.get()))
    return open_arrow_table(options.given->by_operand.at(file.path), {.name = "arrow", .has_header = true},
                            file, options, request, context);
  return is_parquet(first_bytes(file.path)) ? open_parquet_table(file, options, request, context)
                                            : open_text_table(file, options, request, context);
}

bool is_named_like_time(const std::string& column) {
  const std::string name = absl::AsciiStrToLower(column);
  return name == "t" || name == "ts" || name.ends_with("_ts") || name.ends_with(".ts") ||
         name.ends_with("_at") || name.find("time") != std::string::npos ||
         name.find("epoch") != std::string::npos;
}

}  // namespace

bool is_given(std::string_view operand, const GivenTables* given) {
  return given != nullptr && given->by_operand.contains(operand);
}

std::vector<InputFile> list_tables(const std::string& operand, const ReadOptions& options,
                                   const Context& context) {
  return is_given(operand, options.given.get()) ? std::vector{InputFile{operand}}
                                                : list_inputs(operand, context);
}

TableReader open_table(const InputFile& file, const ReadOptions& options, const TableRequest& request,
                       Context& context) {
  return {open_source(file, options, request, context), options.skip_bad, context};
}

TableReader open_stream(const std::string& operand, const ReadOptions& options, const TableRequest& request,
                        Context& context, const ClockCheck& check) {
  const std::vector<InputFile> files = list_tables(operand, options, context);
  if (files.size() == 1 && !is_parquet(first_bytes(files.front().path)))
    return open_table(files.front(), options, request, context);
  const auto time = std::ranges::find(request.columns, ColumnType::Timestamp, &ColumnRequest::type);
  ReadOptions of_part = options;
  of_part.keeps_position = false;
  const auto open = [=, &context](std::size_t part) {
    return open_source(files[part], of_part, request, context);
  };
  const std::optional<std::size_t> slot = time == request.columns.end()
                                              ? std::nullopt
                                              : std::optional<std::size_t>(time - request.columns.begin());
  std::unique_ptr<BatchSource> source =
      files.size() == 1 ? open(0) : merge_by_time(operand, files.size(), open, slot, check);
  return {options.keeps_position ? with_position(std::move(source)) : std::move(source), options.skip_bad,
          context};
}

std::optional<std::string> guess_time_column(const InputFile& file, ReadOptions options, Context& context) {
  if (file.path == "-" || may_pause(file.path)) return std::nullopt;
  options.where.clear();
  options.skip_bad = true;
  const std::unique_ptr<BatchSource> source = open_source(file, options, {.wants_profiles = true}, context);
  const std::shared_ptr<const ColumnBatch> batch = source->next(kNoDeadline);
  if (!batch) return std::nullopt;
  const std::vector<std::string>& columns = source->schema().columns;
  const auto has_dates = [&](std::size_t at) {
    return batch->profiles[at].dates > 0 && batch->profiles[at].dates >= batch->profiles[at].texts;
  };
  const auto has_numbers = [&](std::size_t at) {
    return batch->profiles[at].whole_numbers + batch->profiles[at].fractions > 0;
  };
  const auto time = static_cast<std::size_t>(
      std::ranges::find_if(columns, [](const std::string& name) { return is_named(name, "time"); }) -
      columns.begin());
  if (time < columns.size() && (has_dates(time) || has_numbers(time))) return std::nullopt;

  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (!has_dates(at)) continue;
    // A comma would part the name in two.
    const std::string name =
        columns[at].find(',') == std::string::npos ? columns[at] : std::to_string(at + 1);
    // A column named time that is no time by itself is the time of day.
    return time < columns.size() ? name + "," + columns[time] : name;
  }
  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (has_numbers(at) && is_named_like_time(columns[at])) return columns[at];
  }
  return std::nullopt;
}

}  // namespace spillway
