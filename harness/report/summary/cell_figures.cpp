#include <algorithm>
#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/summary/cell_figures.hpp>
#include <spillway/harness/report/summary/significance.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// A measure that has an optimum.
struct BoundedMeasure {
  std::string_view name;
  std::string_view counted;  // the measure that it is a multiple of, whatever the seed
  std::string_view ends;     // the start of their fields in a bound
  std::string_view whole;    // the field of the exact join that divides them
  bool is_of_optimum = false;
};

constexpr auto kBoundedMeasures = std::to_array<BoundedMeasure>({
    {"results", "results", "", ""},
    {"recall", "recall", "", "exact.results"},
    {"of_optimum", "results", "", "", true},
    {"importance", "importance", "importance.", ""},
    {"importance_share", "importance", "importance.", "exact.importance"},
    {"importance_of_optimum", "importance", "importance.", "", true},
    {"integrity", "integrity", "integrity.", ""},
    {"integrity_of_optimum", "integrity", "integrity.", "", true},
    {"archive", "archive", "archive.", ""},
    {"archive_share", "archive_share", "archive.", "exact.partnered"},
    {"archive_of_optimum", "archive", "archive.", "", true},
});

std::uint64_t count_at(const Json& object, std::string_view path) {
  const Json& found = field(object, path);
  return found.is_number_unsigned() ? found.get<std::uint64_t>() : 1;
}

// Queries that share a load may each get more or less than their part, and a door with a tolerance has none.
bool is_over_rate(const GridCell& cell) {
  Moments over;
  for (const StoredRun& run : cell.runs) {
    if (list(*run.call->result, "queries").size() > 1 || is_true_at(*run.run, "by_time")) return false;
    over.add(number_at(*run.run, "kept").value_or(0) * number_at(*run.run, "load").value_or(0));
  }
  return over.count() > 0 && over.mean() > kMostOverRate;
}

class CellMeasurer {
 public:
  CellMeasurer(const Grid& grid, const Measure& measure) : grid_(grid), measure_(measure) {
    const auto* found = std::ranges::find(kBoundedMeasures, measure.name, &BoundedMeasure::name);
    if (found != kBoundedMeasures.end()) bounded_ = found;
    counted_ = bounded_ != nullptr ? bounded_->counted : measure.name;
  }

  [[nodiscard]] bool applies_to(const CellKey& key, const StoredRun& run) const {
    if (key.policy == kOptimum) return optimum_of(run).has_value();
    return has_field(*run.run, measure_.name == "importance_share" ? "importance" : measure_.name);
  }

  CellFigure measure(const CellKey& key, const GridCell& cell) {
    CellFigure figure{&key, &cell};
    Moments memories;
    for (const StoredRun& run : cell.runs) {
      if (const std::optional<double> memory = number_at(*run.run, "memory")) memories.add(*memory);
    }
    if (memories.count() > 0) figure.memory = memories.mean();
    figure.is_over_rate = key.size.kind == GridSize::Kind::Load && is_over_rate(cell);
    key.policy == kOptimum ? measure_optimum(figure) : measure_policy(figure);
    return figure;
  }

 private:
  using Ends = std::pair<double, double>;

  [[nodiscard]] std::optional<Ends> optimum_of(const StoredRun& run) const {
    if (bounded_ == nullptr) return std::nullopt;
    // Under overload, each run has its own.
    const Json& bound = run.bound != nullptr ? *run.bound : field(*run.run, "optimum");
    const std::optional<double> lower = number_at(bound, fmt::format("{}lower", bounded_->ends));
    const std::optional<double> upper = number_at(bound, fmt::format("{}upper", bounded_->ends));
    if (!lower || !upper) return std::nullopt;
    const Json& result = *run.call->result;
    const double alone = measure_.name == "archive_share" ? number_at(result, "exact.alone").value_or(0) : 0;
    const double whole = bounded_->is_of_optimum   ? *upper
                         : bounded_->whole.empty() ? 1
                                                   : number_at(result, bounded_->whole).value_or(0);
    if (whole <= 0) return std::nullopt;
    return Ends{(*lower - alone) / whole, (*upper - alone) / whole};
  }

  void measure_optimum(CellFigure& figure) const {
    // Each part of a split result repeats it.
    std::map<std::uint64_t, Ends> by_seed;
    for (const StoredRun& run : figure.cell->runs) {
      if (const std::optional<Ends> ends = optimum_of(run)) by_seed.try_emplace(first_seed_of(run), *ends);
    }
    Moments lower;
    Moments upper;
    for (const auto& [seed, ends] : by_seed) {
      lower.add(ends.first);
      upper.add(ends.second);
    }
    figure.seeds = by_seed.size();
    if (by_seed.empty()) return;
    figure.mean = lower.mean();
    if (upper.mean() > lower.mean()) figure.at_most = upper.mean();
  }

  static std::uint64_t first_seed_of(const StoredRun& run) {
    return count_at(*run.call->result, "environment.seed");
  }

  [[nodiscard]] std::optional<double> value_of(const StoredRun& run) const {
    if (measure_.name != "importance_share") return number_at(*run.run, measure_.name);
    const std::optional<double> importance = number_at(*run.run, "importance");
    return importance ? share(*importance, number_at(*run.call->result, "exact.importance").value_or(0))
                      : std::nullopt;
  }

  // Where a call's seed makes its trace or its samples, calls are the independent draws, and their own seeds
  // not.
  void add_values(const StoredRun& run, bool has_other_seeds, std::vector<SeedValue>& values) const {
    const Json& json = *run.run;
    const SeedValue whole{first_seed_of(run), 1, value_of(run), 0, &run};
    const std::uint64_t seeds = count_at(json, "seeds");
    const bool is_estimate = is_true_at(json, "estimate");
    if (!whole.value || seeds < 2 || (has_other_seeds && (is_estimate || run.call->typed.has("workload"))))
      return values.push_back(whole);
    const double scale = counted_ == measure_.name
                             ? 1
                             : share(*whole.value, number_at(json, counted_).value_or(0)).value_or(0);
    const Json& by_seed = list(field(json, "by_seed"), counted_);
    if (by_seed.size() == seeds && !is_estimate) {
      for (std::uint64_t seed = whole.seed; const Json& value : by_seed)
        values.push_back({seed++, 1,
                          value.is_number() ? std::optional(scale * value.get<double>()) : std::nullopt, 0,
                          &run});
      return;
    }
    const std::optional<double> deviation = number_at(field(json, "spread"), counted_);
    values.push_back(deviation ? SeedValue{whole.seed, seeds, whole.value, scale * *deviation, &run} : whole);
  }

  // A timing is a further draw each time. Any other run of the same seed is the same run.
  void keep_each_seed_once(CellFigure& figure, std::vector<SeedValue> all) const {
    std::stable_sort(all.begin(), all.end(), [](const SeedValue& a, const SeedValue& b) {
      return a.seed != b.seed ? a.seed < b.seed : a.seeds > b.seeds;
    });
    for (const SeedValue& value : all) {
      const SeedValue* last = figure.values.empty() ? nullptr : &figure.values.back();
      if (last == nullptr || value.seed - last->seed >= last->seeds) {
        figure.values.push_back(value);
      } else if (value.seed != last->seed || value.seeds != last->seeds) {
        figure.has_overlaps = true;
      } else if (!last->value) {
        figure.values.back() = value;
      } else if (value.value && std::abs(*value.value - *last->value) > 1e-9 * std::abs(*last->value)) {
        const Json& result = *value.run->call->result;
        if (is_timed(measure_) || text_at(result, "overload.clock") == "wall") {
          figure.values.push_back(value);
        } else if (value.run->call->file != last->run->call->file) {
          refuse(
              "{} and {} both have {} on {} at {} with the seed {}, and their {} differs; summarize each "
              "alone, or see what changed with diff",
              last->run->call->file->name, value.run->call->file->name,
              in_quotes(grid_.policies[figure.key->policy]), in_quotes(grid_.traces[figure.key->trace].name),
              figure.key->size.label, value.seed, measure_.name);
        }
      }
    }
  }

  void measure_policy(CellFigure& figure) {
    const std::vector<StoredRun>& runs = figure.cell->runs;
    const bool has_other_seeds = std::ranges::any_of(
        runs, [&](const StoredRun& run) { return first_seed_of(run) != first_seed_of(runs[0]); });
    std::vector<SeedValue> all;
    for (const StoredRun& run : runs) add_values(run, has_other_seeds, all);
    keep_each_seed_once(figure, std::move(all));

    double mean = 0;
    double squares = 0;
    double at_most = 0;
    bool is_bracketed = false;
    for (const auto& [seed, seeds, value, deviation, run] : figure.values) {
      figure.lacks_values = figure.lacks_values || !value;
      if (!value) continue;
      // Chan's rule for joining two groups' moments.
      const auto before = static_cast<double>(std::exchange(figure.seeds, figure.seeds + seeds));
      const auto more = static_cast<double>(seeds);
      const double change = *value - mean;
      mean += change * (more / (before + more));
      squares += deviation * deviation * (more - 1) + change * change * before * more / (before + more);
      const double reached =
          bounded_ != nullptr && bounded_->is_of_optimum ? optimum_of(*run).value_or(Ends{1, 1}).first : 1;
      is_bracketed = is_bracketed || reached < 1;
      at_most += more * (reached > *value ? *value / reached : 1);
    }
    if (figure.seeds == 0) return;
    figure.mean = mean;
    if (is_bracketed) figure.at_most = at_most / static_cast<double>(figure.seeds);
    if (figure.seeds == 1) return take_own_interval(figure);
    const auto count = static_cast<double>(figure.seeds);
    double& quantile = quantiles_[figure.seeds];
    if (quantile == 0) quantile = student_quantile_95(figure.seeds - 1);
    const double margin = quantile * std::sqrt(squares / (count - 1) / count);
    figure.low = mean - margin;
    figure.high = mean + margin;
  }

  // A benchmark has one from its repetitions.
  void take_own_interval(CellFigure& figure) const {
    for (const auto& [name, interval] : {std::pair{"events_per_second", "speed_interval"},
                                         {"relative_speed.median", "relative_speed"},
                                         {"latency_ns.p99", "latency_interval_ns.p99"}}) {
      if (measure_.name != name || figure.values.size() > 1) continue;
      const Json& ends = field(*figure.values[0].run->run, interval);
      figure.low = number_at(ends, "low");
      figure.high = number_at(ends, "high");
    }
  }

  const Grid& grid_;
  const Measure& measure_;
  const BoundedMeasure* bounded_ = nullptr;
  std::string_view counted_;
  std::map<std::uint64_t, double> quantiles_;  // by seeds
};

}  // namespace

bool CellFigure::any_run_has(std::string_view name, bool value) const {
  return std::ranges::any_of(cell->runs,
                             [&](const StoredRun& run) { return field(*run.run, name) == value; });
}

const char* CellFigure::status() const {
  if (mean) return !cell->unfinished.empty() || lacks_values ? "partial" : "done";
  if (std::ranges::any_of(cell->unfinished, &StoredCall::has_failed)) return "failed";
  if (cell->runs.empty()) return "pending";
  return any_run_has("fits", false) ? "no fit" : "no value";
}

bool is_timed(const Measure& measure) {
  return measure.unit == Unit::PerSecond || measure.unit == Unit::Nanoseconds ||
         measure.name == "ns_per_event" || measure.name == "relative_speed.median";
}

std::vector<CellFigure> measure_cells(const Grid& grid, const Measure& measure) {
  CellMeasurer measurer(grid, measure);
  // One in which nothing has finished may have any measure.
  std::vector<bool> has_runs(grid.traces.size());
  std::vector<bool> has_measure(grid.traces.size());
  for (const auto& [key, cell] : grid.cells) {
    for (const StoredRun& run : cell.runs) {
      has_runs[key.trace] = true;
      has_measure[key.trace] = has_measure[key.trace] || measurer.applies_to(key, run);
    }
  }
  std::vector<CellFigure> figures;
  for (const auto& [key, cell] : grid.cells) {
    if (has_runs[key.trace] && !has_measure[key.trace]) continue;
    CellFigure figure = measurer.measure(key, cell);
    if (key.policy != kOptimum || figure.mean) figures.push_back(std::move(figure));
  }
  return figures;
}

}  // namespace spillway
