#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/core/support/hash_table.hpp>
#include <spillway/harness/query/join_rules.hpp>
#include <spillway/harness/trace/trace.hpp>

namespace spillway {

// One group's answer in one window.
struct ResultCell {
  Time window = 0;
  std::uint64_t group_hash = 0;
  double value = 0;
  PerSide<std::uint64_t> example{};  // the events of a result in that group
};

struct ResultCells {
  std::vector<ResultCell> cells{};  // by window and hash
  double total = 0;                 // of the values, or for a count the results
};

// Aggregates a run's results, which come in the order of their later events.
class CellAggregator {
 public:
  CellAggregator(const Trace& trace, const ResultQuery& query, const Windows& windows)
      : trace_(trace), query_(query), aggregate_(query.spec.functions[0].function, windows) {}

  void add(PerSide<std::uint64_t> events);
  ResultCells finish();

 private:
  const Trace& trace_;
  const ResultQuery& query_;
  Aggregate aggregate_;
  std::vector<Answer> answers_;
  HashTable<std::uint32_t> numbers_;  // of groups, from 1
  std::vector<ResultCell> groups_;
  AccurateSum total_;
};

struct WorstCell {
  std::string window{};
  std::string group{};
  double exact = 0;
  std::optional<double> value{};
  std::optional<double> relative_error{};  // none where the exact answer is zero
};

struct CellScore {
  std::optional<double> total{};
  std::optional<double> relative_error{};
  std::optional<double> missing{};
  std::optional<double> over_tolerance{};
  std::optional<WorstCell> worst{};
};

// A cell with no answer counts as zero. The worst is off by the greatest share, and of those by the most.
CellScore score_cells(const ResultCells& run, const ResultCells& exact, const Trace& trace,
                      const ResultQuery& query);

}  // namespace spillway
