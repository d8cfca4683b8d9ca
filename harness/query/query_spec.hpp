// One query: some functions of some columns, by group and window.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/core/aggregate/model.hpp>
#include <spillway/harness/query/settings.hpp>
#include <spillway/harness/table/schema.hpp>
#include <spillway/harness/trace/zoned_windows.hpp>

namespace spillway {

struct QuerySpec {
  std::string name{};
  std::vector<Statistic> functions{{}};
  std::vector<ColumnSelector> values{};  // a count may have none
  std::vector<ColumnSelector> truths{};  // none, or one for each value
  ColumnSelector group{};
  WindowLengths windows{};
  std::vector<Filter> where{};  // beside the trace's own, which every query shares

  // Each function of each column, the columns outermost.
  [[nodiscard]] std::vector<Statistic> statistics() const;
  // Empty for a count of rows.
  [[nodiscard]] std::string column_of(const Statistic& statistic) const;
  // As in "p95 of latency".
  [[nodiscard]] std::string name_of(const Statistic& statistic) const;
};

std::string function_name(const Statistic& statistic);

// From the options function, value, truth, group, every, over and offset, be they settings or the keys of a
// file.
QuerySpec read_query(const Options& options);

// Once the table's header is known. An argument that names one of its columns whole is then that column.
void settle_columns(QuerySpec& query, std::span<const std::string> header);

}  // namespace spillway
