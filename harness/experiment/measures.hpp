// Every measure of a run, declared once for tables, JSON, CSV, the page and `diff`.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <spillway/core/support/moments.hpp>

namespace spillway {

enum class Unit : std::uint8_t { Share, Count, Amount, Deviations, Nanoseconds, PerSecond, Bytes };
enum class Better : std::uint8_t { Neither, More, Less };

// Where a measure appears, wherever a run has it.
enum Shown : std::uint8_t {
  kAsField = 1,     // of JSON and CSV
  kWithSpread = 2,  // over seeds, among those fields
  kInTable = 4,
  kInChart = 8,
  kInDiff = 16,
  kInBench = 32,  // among a benchmark's fields too
  kEverywhere = 63,
};

struct Measure {
  std::string_view name;  // of its field; a dot goes into an object
  Unit unit;
  Better better;
  std::uint8_t shown = kEverywhere;
  std::string_view title{};
  std::string_view meaning{};  // for a legend
  std::string_view axis{};     // for a chart
};

// A sampler that keeps more than so many times its rate has a low error for the wrong reason.
inline constexpr double kMostOverRate = 1.15;

// In the order of their fields, columns and charts. To add one, declare it here and put it in a run's Scores.
// clang-format off
inline constexpr auto kMeasures = std::to_array<Measure>({
    {"results", Unit::Count, Better::More, kAsField | kWithSpread | kInBench},
    {"recall", Unit::Share, Better::More, kEverywhere, "Recall",
     "the share of the exact results that each policy keeps", "Recall (% of the exact results)"},
    {"recall_lost", Unit::Share, Better::Less, kAsField | kInBench, "Recall lost",
     "the recall with all memory in one partition, less this run's"},
    {"of_optimum", Unit::Share, Better::More, kAsField | kInTable | kInChart, "Share of the optimum",
     "results kept, against the most that the same limit allows", "Results (% of the optimum)"},
    {"wrong_results", Unit::Count, Better::Less, kEverywhere, "Wrong results",
     "pairs that the exact join lacks, made after a row's true partner was shed", "Wrong results (pairs)"},
    {"unmatched", Unit::Count, Better::Neither, kAsField | kWithSpread | kInTable | kInBench, "Unmatched",
     "rows that made no pair and stayed until they expired, false alarms included"},
    {"false_unmatched", Unit::Count, Better::Less, kEverywhere, "False alarms",
     "rows given as unmatched though they have a partner, which had been shed", "False alarms (rows)"},
    {"unknown", Unit::Count, Better::Less, kEverywhere, "Unknown",
     "rows that were shed before any pair, so that nobody knows if they have one", "Unknown (rows)"},
    {"aggregate.total", Unit::Share, Better::Neither, kEverywhere & ~kInDiff, "Total",
     "the sum or count over all cells, as a share of the exact one", "Total (% of the exact one)"},
    {"aggregate.relative_error", Unit::Share, Better::Less, kEverywhere, "Relative error",
     "the root mean square of the cells' errors, over that of their exact answers", "Relative error (%)"},
    {"aggregate.missing", Unit::Share, Better::Less, kAsField | kWithSpread | kInTable | kInBench | kInDiff, "Missing cells",
     "the share of cells with no answer"},
    {"aggregate.over_tolerance", Unit::Share, Better::Less, kEverywhere, "Cells over tolerance",
     "the share of cells that are missing, or off by more than the tolerance", "Over tolerance (% of the cells)"},
    {"archive", Unit::Count, Better::More, kAsField},
    {"archive_share", Unit::Share, Better::More, kEverywhere, "Complete tuples",
     "the share that met all of their partners, of the tuples that have any", "Complete (% of the tuples with a partner)"},
    {"archive_of_optimum", Unit::Share, Better::More, kAsField | kInTable, "Share of the archive optimum",
     "complete tuples, those with no partner included, against the most that this memory allows"},
    {"peak_memory", Unit::Count, Better::Less, kAsField | kInBench},
    {"mean_memory", Unit::Amount, Better::Less, kAsField | kInBench},
    {"statistics_bytes", Unit::Count, Better::Less, kAsField | kInBench},
    {"footprint_bytes", Unit::Bytes, Better::Less, kEverywhere & ~kWithSpread, "Footprint",
     "the peak of the tuples, their tables, the policy's statistics and waiting rows", "Footprint (bytes)"},
    {"kept", Unit::Share, Better::Neither, kEverywhere & ~(kInChart | kInDiff), "Share processed",
     "the share of the tuples that was kept", "Processed (% of the events offered)"},
    {"error", Unit::Amount, Better::Less, kEverywhere, "Error",
     "the root mean square of answer - exact answer", "RMS error (units of the value)"},
    {"bias", Unit::Amount, Better::Neither, kEverywhere & ~(kInChart | kInDiff), "Bias",
     "the mean of answer - exact answer"},
    {"relative_error", Unit::Amount, Better::Less, kAsField | kWithSpread},
    {"missing", Unit::Share, Better::Less, kEverywhere & ~kInDiff, "Missing answers",
     "the share of answers not given; each is scored as its group's last one", "Missing (% of the exact answers)"},
    {"coverage", Unit::Share, Better::More, kEverywhere, "Coverage",
     "the share of answers whose 95% interval holds the exact one; having none is a miss", "Intervals that hold the exact answer (%)"},
    {"error_added", Unit::Amount, Better::Less, kAsField | kInBench, "Error added",
     "this run's error, less that in one partition"},
    {"width", Unit::Amount, Better::Less, kAsField | kWithSpread | kInTable, "Width",
     "the mean width of those intervals"},
    {"coverage_of_five", Unit::Share, Better::More, kAsField | kWithSpread},
    {"width_of_five", Unit::Amount, Better::Less, kAsField | kWithSpread},
    {"alpha", Unit::Amount, Better::Less, kEverywhere & ~(kInDiff | kInBench), "Claimed error α",
     "the error that the answers claim for themselves, from their quality and sampling", "α (units of the value)"},
    {"theta_gain", Unit::Deviations, Better::More, kEverywhere & ~(kInDiff | kInBench), "Quality gain",
     "how much better the kept tuples' quality is than that of all, in standard deviations", "Fall in mean θ (no unit)"},
    {"work", Unit::Share, Better::Less, kAsField | kWithSpread},
    {"ns_per_event", Unit::Amount, Better::Less, kAsField, "Time per tuple", "", "Operator time (ns per tuple)"},
    {"worst_group_error", Unit::Share, Better::Less, kAsField | kInTable | kInChart | kInDiff, "Worst group's error",
     "the largest relative error of any group: its error, over the root mean square of its exact answers", "Relative error of the worst group (%)"},
    {"worst_window_error", Unit::Amount, Better::Less, kAsField | kWithSpread | kInTable, "Worst window's error",
     "the largest distance of any answer from the exact one"},
    {"too_small", Unit::Share, Better::Less, kAsField | kWithSpread | kInTable, "Sample too small",
     "the share of a percentile's answers that rest on too few tuples for an interval"},
    {"true_error", Unit::Amount, Better::Less, kEverywhere, "Error against the truth",
     "the root mean square of answer - the answer from the true values", "RMS error against the truth (units of the value)"},
    {"true_relative_error", Unit::Amount, Better::Less, kAsField | kWithSpread, "Relative error against the truth",
     "that error, over the root mean square of the true answers"},
    {"true_bias", Unit::Amount, Better::Neither, kAsField | kWithSpread | kInBench, "Bias against the truth",
     "the mean of answer - the answer from the true values"},
    {"true_coverage", Unit::Share, Better::More, kAsField | kWithSpread | kInTable, "Coverage of the truth",
     "the share of answers whose 95% interval holds the answer from the true values"},
    {"importance", Unit::Amount, Better::More, kAsField | kInDiff},
    {"importance_share", Unit::Share, Better::More, kInTable | kInChart, "Importance",
     "the share kept of the exact join's, each result being worth the weight that counts", "Importance (% of the exact join's)"},
    {"importance_of_optimum", Unit::Share, Better::More, kAsField},
    {"integrity", Unit::Share, Better::More, kEverywhere, "Integrity",
     "recall times the mean completeness of the results made", "Integrity (% of the exact results)"},
    {"integrity_of_optimum", Unit::Share, Better::More, kAsField},
    {"recall_of_all", Unit::Share, Better::More, kEverywhere & ~(kWithSpread | kInDiff), "Recall of all",
     "the share kept of the join of every row, late ones included", "Recall (% of the join of every row)"},
    {"events_per_second", Unit::PerSecond, Better::More, kInDiff, "Throughput", "", "Throughput (events per second)"},
    {"relative_speed.median", Unit::Amount, Better::More, 0, "Relative speed", "", "Speed (× the first policy's)"},
    {"capacity_used", Unit::Share, Better::More, 0, "Capacity used", "the share of the workers' time that went on events"},
    {"latency_ns.p99", Unit::Nanoseconds, Better::Less, kInDiff, "p99 latency", "", "p99 latency"},
});
// clang-format on

// A measure by its name. One that is not declared does not compile.
struct MeasureName {
  consteval MeasureName(const char* name) {
    while (kMeasures.at(index).name != name) ++index;
  }

  [[nodiscard]] const Measure* measure() const { return &kMeasures[index]; }

  std::size_t index = 0;
};

// The measures that apply to one run, in the table's order. One that applies may still have no value.
class Scores {
 public:
  struct Entry {
    const Measure* measure;
    std::optional<double> value{};
    double spread = 0;  // the standard deviation over seeds
    Moments seeds{};
    std::vector<std::optional<double>> by_seed{};
  };

  void set(MeasureName name, std::optional<double> value, double spread = 0) {
    Entry& entry = entry_of(name.measure());
    entry.value = value;
    entry.spread = spread;
  }
  // One more seed's scores. Each value is then the mean of those that have one.
  void add_seed(const Scores& seed) {
    for (const Entry& one : seed.entries_) {
      Entry& entry = entry_of(one.measure);
      entry.by_seed.push_back(one.value);
      if (!one.value) continue;
      entry.seeds.add(*one.value);
      entry.value = entry.seeds.mean();
      entry.spread = entry.seeds.deviation();
    }
  }

  // The same measures apply, but none has a value.
  void clear_values() {
    for (Entry& entry : entries_) entry = {entry.measure};
  }

  [[nodiscard]] const Entry* find(const Measure* measure) const {
    const auto found = std::ranges::find(entries_, measure, &Entry::measure);
    return found == entries_.end() ? nullptr : &*found;
  }

  [[nodiscard]] std::optional<double> operator[](MeasureName name) const {
    const Entry* entry = find(name.measure());
    return entry != nullptr ? entry->value : std::nullopt;
  }

  [[nodiscard]] double spread(MeasureName name) const {
    const Entry* entry = find(name.measure());
    return entry != nullptr ? entry->spread : 0;
  }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  Entry& entry_of(const Measure* measure) {
    const auto place = std::ranges::lower_bound(entries_, measure, {}, &Entry::measure);
    return place != entries_.end() && place->measure == measure ? *place : *entries_.insert(place, {measure});
  }

  std::vector<Entry> entries_;
};

}  // namespace spillway
