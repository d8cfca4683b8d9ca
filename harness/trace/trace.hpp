#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <spillway/core/join/model.hpp>
#include <spillway/harness/support/growing_array.hpp>
#include <spillway/harness/trace/duration.hpp>
#include <spillway/harness/trace/event.hpp>
#include <spillway/harness/trace/key_sample.hpp>
#include <spillway/harness/trace/key_table.hpp>

namespace spillway {

// By event. A role of numbers fills the first, and one of text the others.
struct TraceColumn {
  GrowingArray<double> numbers{};  // NaN where missing
  KeyTable names{};
  GrowingArray<std::uint32_t> ids{};
};

// A row as it came, whether or not it was in time.
struct ArrivedRow {
  Time time;
  Time latest;  // of its file so far, itself included
  std::size_t size;
  std::uint32_t key;
  Side side;
  bool is_late;

  [[nodiscard]] Age behind() const { return elapsed(time, latest); }
};

// As a file's header spells them.
struct JoinColumns {
  std::vector<std::string> time{};
  std::vector<std::string> key{};
};

// An operator's input, in the order in which it is processed. It is read once and shared by all runs.
struct Trace {
  GrowingArray<TraceEvent> events{};
  KeyTable keys{};
  TimeAxis axis{};
  InputCounts counts{};
  Roles roles{};
  std::vector<TraceColumn> columns{};  // by slot; empty for the roles that are in `events`

  // By event, under a lateness: the footprint of its file's rows that still waited when it was let go.
  GrowingArray<std::size_t> waiting_bytes{};
  // For a join under a lateness: every row, file after file. `keys` has the late rows' too.
  GrowingArray<ArrivedRow> arrivals{};
  Age lateness = 0;
  Age most_behind = 0;               // how far sorting had to move an event back in time
  std::vector<JoinColumns> names{};  // by source

  // If partial, `events` has only the keys of these samples, while `counts` covers all.
  KeySample sample{};
  std::uint64_t hottest_key_events = 0;  // an estimate over all keys, made only for a partial trace

  // Null, or empty, if no column has that role.
  [[nodiscard]] const TraceColumn* column(const Role& role) const {
    const RoleSlot slot = roles.slot(role);
    return slot ? &columns[*slot] : nullptr;
  }
  [[nodiscard]] std::span<const double> numbers(const Role& role) const {
    const TraceColumn* found = column(role);
    return found != nullptr ? found->numbers : std::span<const double>{};
  }
};

}  // namespace spillway
