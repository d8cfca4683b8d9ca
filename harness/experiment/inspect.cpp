#include <algorithm>
#include <filesystem>

#include <absl/strings/ascii.h>

#include <spillway/harness/experiment/inspect.hpp>
#include <spillway/harness/input/column_styles.hpp>
#include <spillway/harness/input/filter_use.hpp>
#include <spillway/harness/input/paths.hpp>
#include <spillway/harness/support/error.hpp>

namespace spillway {
namespace {

std::vector<TableProfile> empty_profiles(const TraceSpec& spec) {
  std::vector<TableProfile> tables;
  tables.reserve(spec.operands.size());
  for (const std::string& operand : spec.operands) {
    tables.emplace_back(operand == "-" ? "standard input" : operand, spec.read, spec.time_unit);
  }
  return tables;
}

bool is_named_like_time(const std::string& column) {
  const std::string name = absl::AsciiStrToLower(column);
  return name == "t" || name == "ts" || name.ends_with("_ts") || name.ends_with(".ts") ||
         name.ends_with("_at") || name.find("time") != std::string::npos ||
         name.find("epoch") != std::string::npos;
}

}  // namespace

Inspection inspect_tables(const TraceSpec& spec, Console& console) {
  Inspection inspection{empty_profiles(spec)};
  FilterUse filters(spec.read.where);
  for (std::size_t operand = 0; operand < spec.operands.size(); ++operand) {
    TableProfile& table = inspection.tables[operand];
    const Selection selection{spec.by_rows ? Wanted{} : spec.columns[kSides.at(operand)].time};
    console.begin("reading " + table.name, 1);
    for (const std::string& path : expand_path(spec.operands[operand])) {
      RecordReader reader(path, spec.read, selection);
      filters.add(reader, console);
      table.begin_file(reader);
      reader.read([&](const RecordBlock& block) { table.add(reader, block); }, console);
    }
    if (table.rows == 0)
      refuse("{} has no events: no row of data was read; check the file, and any --where", table.name);
  }
  filters.check();
  return inspection;
}

Inspection inspect_join(const JoinSpec& spec, Console& console) {
  Inspection inspection{empty_profiles(spec.trace)};
  const TraceWatcher watcher{
      [&](std::size_t operand, const RecordReader& reader) { inspection.tables[operand].begin_file(reader); },
      [&](std::size_t operand, const RecordReader& reader, const RecordBlock& block) {
        inspection.tables[operand].add(reader, block);
      }};
  inspection.join = profile_join(make_job(obtain_trace(spec, console, watcher), spec, console));
  return inspection;
}

std::optional<std::string> guess_time_column(const std::string& operand, const ReadOptions& options) {
  const std::string path = expand_path(operand).front();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const DialectHints hints = hints_for(options, {});
  const TableFile file(path, hints, options.chunking);
  const std::vector<std::string>& columns = file.dialect().columns;
  const std::vector<ColumnEvidence> evidence = gather_evidence(file, path, hints, {});
  const std::optional<std::size_t> time = find_column(file.dialect(), "time", path);
  if (time && evidence[*time].is_calendar) return std::nullopt;

  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (evidence[at].is_calendar != true) continue;
    // A column named time that is no time by itself is the time of day.
    return time ? columns[at] + "," + columns[*time] : columns[at];
  }
  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (evidence[at].is_calendar && is_named_like_time(columns[at])) return columns[at];
  }
  return std::nullopt;
}

}  // namespace spillway
