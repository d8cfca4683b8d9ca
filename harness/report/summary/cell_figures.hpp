// One measure in each cell of a grid, over its seeds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <spillway/harness/experiment/measures.hpp>
#include <spillway/harness/report/summary/grid.hpp>

namespace spillway {

// One seed's value, or the mean of some seeds from that one on, where a result kept no more.
struct SeedValue {
  std::uint64_t seed = 1;
  std::uint64_t seeds = 1;
  std::optional<double> value{};
  double deviation = 0;
  const StoredRun* run = nullptr;
};

enum class Outcome : std::uint8_t { Win, Tie, Loss };

struct CellFigure {
  const CellKey* key;
  const GridCell* cell;
  std::vector<SeedValue> values{};  // by seed
  std::uint64_t seeds = 0;          // that have a value
  std::optional<double> mean{};
  std::optional<double> low{};  // of its 95% interval
  std::optional<double> high{};
  std::optional<double> memory{};  // the mean of its runs'
  // Where the optimum is bracketed: its upper end, or for a share of it the value against its lower end.
  std::optional<double> at_most{};
  bool lacks_values = false;  // for some seeds
  bool is_over_rate = false;  // a sampler kept more than its load allows
  bool has_overlaps = false;  // of means over seeds, so that some were left out

  // Against a baseline.
  const CellFigure* against = nullptr;
  std::optional<double> ratio{};
  Outcome outcome = Outcome::Tie;
  std::optional<double> p_value{};

  [[nodiscard]] bool any_run_has(std::string_view name, bool value) const;
  // "done", "partial", "failed", "pending", "no fit" or "no value".
  [[nodiscard]] const char* status() const;
};

bool is_timed(const Measure& measure);

// In the grid's order, without the traces to which the measure does not apply. Throws UserError if two files
// disagree on a run that can be repeated.
std::vector<CellFigure> measure_cells(const Grid& grid, const Measure& measure);

}  // namespace spillway
