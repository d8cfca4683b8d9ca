// Sorts stored runs into cells: one policy on one trace at one size.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <spillway/harness/report/summary/stored_calls.hpp>

namespace spillway {

// A memory or a load, as it lines up across traces. They sort by kind, and then from the smallest up.
struct GridSize {
  enum class Kind : std::uint8_t { Share, Tuples, Load, OfferedLoad, Unknown };

  Kind kind = Kind::Unknown;
  double value = 0;
  std::string label{};

  friend bool operator<(const GridSize& a, const GridSize& b) {
    return std::tie(a.kind, a.value, a.label) < std::tie(b.kind, b.value, b.label);
  }
};

struct CellKey {
  std::size_t trace;
  GridSize size;
  std::size_t policy;

  friend bool operator<(const CellKey& a, const CellKey& b) {
    return std::tie(a.trace, a.size, a.policy) < std::tie(b.trace, b.size, b.policy);
  }
};

// In place of a policy, for a cell of bounds.
inline constexpr std::size_t kOptimum = SIZE_MAX;

struct StoredRun {
  const StoredCall* call;
  Json* run;          // or bound
  const Json* bound;  // at its memory, if there is one
};

struct GridCell {
  std::vector<StoredRun> runs;
  std::vector<const StoredCall*> unfinished;  // that have failed, or are pending
};

// It points into the calls.
struct Grid {
  struct Trace {
    std::string name;
    std::string experiment;
  };

  std::vector<Trace> traces;
  std::vector<std::string> policies;
  std::map<CellKey, GridCell> cells;
};

Grid make_grid(std::span<const StoredCall> calls);

}  // namespace spillway
