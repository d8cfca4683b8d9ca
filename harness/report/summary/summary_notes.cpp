#include <algorithm>
#include <cmath>
#include <set>

#include <nlohmann/json.hpp>

#include <spillway/harness/report/model/fields.hpp>
#include <spillway/harness/report/model/stored_fields.hpp>
#include <spillway/harness/report/summary/summary_report.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr std::size_t kMaxListed = 8;

std::string some_names(std::span<const std::string> names, std::string_view between = ", ") {
  return joined(names.first(std::min(names.size(), kMaxListed)), between) +
         (names.size() > kMaxListed
              ? fmt::format("{}and {} more", between, with_commas(names.size() - kMaxListed))
              : "");
}

void note_seeds(const ResultSummary& summary, std::vector<std::string>& notes) {
  std::set<std::uint64_t> seeds;
  bool has_own_interval = false;
  for (const CellFigure* cell : summary.cells) {
    if (cell->mean && cell->key->policy != kOptimum) seeds.insert(cell->seeds);
    has_own_interval = has_own_interval || (cell->seeds == 1 && cell->low);
  }
  if (has_own_interval)
    notes.emplace_back("In brackets is the 95% interval from one benchmark's repetitions.");
  if (seeds.empty() || *seeds.rbegin() == 1) {
    if (!seeds.empty() && !has_own_interval)
      notes.emplace_back("Each figure is from one seed, and so has no interval.");
    return;
  }
  notes.push_back(
      fmt::format("Means over {}{} seeds. ± is half of the 95% interval{}, where the seeds differ.",
                  seeds.size() > 1 ? fmt::format("{} to ", *seeds.begin()) : "", *seeds.rbegin(),
                  summary.measure().unit == Unit::Share ? ", in points" : ""));
}

// Its trace, and what else tells it from the trace's other calls.
std::string describe_call(const StoredCall& call) {
  std::string text = call.trace;
  for (const auto& [name, value] : call.point->items()) {
    if (name != "seed" && splits_a_result(name)) text += fmt::format(", {} {}", name, format_value(value));
  }
  return fmt::format("{}, seed {}", text, call.seed());
}

void note_unfinished(const ResultSummary& summary, std::vector<std::string>& notes) {
  std::set<const StoredCall*> calls;
  for (const CellFigure* cell : summary.cells)
    calls.insert(cell->cell->unfinished.begin(), cell->cell->unfinished.end());
  std::size_t pending = 0;
  std::map<std::string, std::vector<std::string>> by_error;
  for (const StoredCall* call : calls) {
    if (call->has_failed) {
      by_error[call->error].push_back(describe_call(*call));
    } else {
      ++pending;
    }
  }
  if (pending > 0) notes.push_back(fmt::format("Still pending: {}.", count_of(pending, "call")));
  std::size_t listed = 0;
  std::size_t unlisted = 0;
  for (const auto& [error, failed] : by_error) {
    if (++listed > kMaxListed) {
      unlisted += failed.size();
    } else {
      notes.push_back(fmt::format("{} failed ({}): {}.", count_of(failed.size(), "call"),
                                  some_names(failed, "; "), error));
    }
  }
  if (unlisted > 0) notes.push_back(fmt::format("{} failed in other ways.", count_of(unlisted, "call")));
}

void note_standings(const ResultSummary& summary, std::vector<std::string>& notes) {
  std::vector<std::string> zeros;
  std::size_t traces = 0;
  bool has_negatives = false;
  bool lacks_cells = false;
  for (const Standing& standing : summary.standings) {
    if (standing.geometric_mean == 0)
      zeros.push_back(
          fmt::format("{} has {}", summary.grid.policies[standing.policy], with_commas(standing.zeros)) +
          (standing.without_zeros ? ", and without them " + format_standing(summary, standing.without_zeros)
                                  : ""));
    traces = std::max(traces, standing.traces);
    has_negatives = has_negatives || standing.negatives > 0;
    lacks_cells = lacks_cells || standing.cells < summary.places;
  }
  if (!zeros.empty())
    notes.push_back("Cells of zero make a geometric mean zero: " + some_names(zeros, "; ") + ".");
  if (has_negatives) notes.emplace_back("Values below zero have no geometric mean.");
  if (lacks_cells)
    notes.push_back(fmt::format(
        "Figures over different cells cannot be compared. A cell does not count if it has no value{}.",
        summary.has_baseline() ? ", or if its baseline has none or is zero" : ""));
  if (!summary.has_baseline()) return;
  notes.emplace_back(
      "A cell is a tie if a paired t-test over its seeds gives p of 0.05 or more, or without pairs if the "
      "intervals meet.");
  constexpr std::size_t kFewestForSignificance = 6;
  if (traces > 1)
    notes.push_back("p is from Wilcoxon's signed-rank test over the traces" +
                    (traces < kFewestForSignificance
                         ? fmt::format("; with {} it cannot be under {:.2g}.", traces,
                                       std::ldexp(2, -static_cast<int>(traces)))
                         : "."));
}

}  // namespace

std::vector<std::string> gaps_in(const ResultSummary& summary) {
  std::vector<std::string> notes;
  std::set<std::string> warnings;
  for (const StoredCall& call : summary.calls) {
    if (call.result == nullptr) continue;
    for (const Json& plugin : list(*call.result, "environment.plugins")) {
      for (const Json& warning : list(plugin, "warnings"))
        warnings.insert("Warning: " + format_value(warning) + ".");
    }
  }
  notes.assign(warnings.begin(), warnings.end());
  std::vector<std::string> over_rate;
  for (const Standing& standing : summary.standings) {
    if (standing.is_over_rate) over_rate.push_back(summary.grid.policies[standing.policy]);
  }
  if (!over_rate.empty())
    notes.push_back(fmt::format(
        "‡: {} kept over {:.0f}% more than the load allows, and so cannot be compared with the others there.",
        some_names(over_rate), 100 * (kMostOverRate - 1)));
  note_unfinished(summary, notes);
  if (!summary.left_out.empty())
    notes.push_back(
        fmt::format("Left out, for having no {}: {}.", summary.measure().name, some_names(summary.left_out)));
  return notes;
}

std::vector<std::string> summary_notes(const ResultSummary& summary, const SummaryTables& tables) {
  std::vector<std::string> notes;
  const auto note_if = [&](const std::function<bool(const CellFigure&)>& holds, const char* note) {
    if (std::ranges::any_of(summary.cells, [&](const CellFigure* cell) { return holds(*cell); }))
      notes.emplace_back(note);
  };
  const auto is_optimum = [](const CellFigure& cell) { return cell.key->policy == kOptimum; };
  note_if([](const CellFigure& cell) { return cell.key->size.kind == GridSize::Kind::Share; },
          "Memory is a share of the exact join's peak.");
  if (tables.cells) note_seeds(summary, notes);
  note_if(
      [&](const CellFigure& cell) {
        return (tables.cells && is_optimum(cell)) || cell.any_run_has("sees_future", true);
      },
      "* sees the future, so it is only for comparison.");
  note_if([&](const CellFigure& cell) { return cell.at_most && (tables.cells || !is_optimum(cell)); },
          summary.measure().name.ends_with("of_optimum")
              ? "≥: the optimum is bracketed there, and shares are of its upper end, so they may be higher."
              : "Where the optimum has two ends, it lies between a replayed schedule and a proven limit.");
  note_if([](const CellFigure& cell) { return cell.status() == std::string_view("partial"); },
          "†: some seeds failed, are pending or have no value, and the figure is from the others.");
  note_if(
      [&](const CellFigure& cell) {
        return tables.cells && !cell.values.empty() && cell.values.size() > cell.cell->runs.size() &&
               cell.cell->runs[0].call->point->contains("seed");
      },
      "Each call ran several seeds from that of its axis on, and each seed counts once; set seeds = 1 for "
      "the axis's alone.");
  note_if([](const CellFigure& cell) { return cell.has_overlaps; },
          "Some stored means share seeds and do not list them, so only those with seeds of their own count.");
  note_if([](const CellFigure& cell) { return cell.any_run_has("estimate", true); },
          "Some figures are estimated from samples of the keys.");
  note_if([](const CellFigure& cell) { return cell.any_run_has("by_time", true); },
          "A door with a tolerance ignores the load.");
  note_if(
      [&](const CellFigure& cell) {
        return is_timed(summary.measure()) && cell.any_run_has("time_comparable", false);
      },
      "Some policies are written in Python, so their times are not comparable.");
  if (std::ranges::any_of(summary.calls, [](const StoredCall& call) {
        return call.result != nullptr && is_true_at(*call.result, "partial");
      }))
    notes.emplace_back("A command was interrupted, and only its finished runs are here.");
  std::ranges::move(gaps_in(summary), std::back_inserter(notes));
  if (tables.policies) note_standings(summary, notes);
  return notes;
}

std::string summary_headline(const ResultSummary& summary) {
  const Measure& measure = summary.measure();
  std::vector<const Standing*> ranked;
  for (const Standing& standing : summary.standings) {
    if (!standing.sees_future && !standing.is_over_rate && standing.cells == summary.places &&
        standing.geometric_mean)
      ranked.push_back(&standing);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [&](const Standing* a, const Standing* b) {
    return measure.better == Better::Less ? a->geometric_mean < b->geometric_mean
                                          : a->geometric_mean > b->geometric_mean;
  });
  std::set<std::size_t> traces;
  for (const CellFigure* cell : summary.cells) traces.insert(cell->key->trace);
  const std::string across =
      fmt::format("Across {} ({})", count_of(traces.size(), "trace"), count_of(summary.places, "cell"));
  if (summary.standings.empty())
    return fmt::format("Across {}, the table gives the optimum.", count_of(traces.size(), "trace"));
  if (ranked.empty())
    return across +
           ", no policy that can be deployed has a fair figure in every cell, so none is named the best.";
  const auto shown = [&](const Standing* standing) {
    return format_standing(summary, standing->geometric_mean);
  };
  std::vector<std::string> leaders;
  auto next = ranked.begin();
  for (; next != ranked.end() && shown(*next) == shown(ranked[0]); ++next)
    leaders.push_back(summary.grid.policies[(*next)->policy]);
  const bool are_all_ranked =
      std::cmp_equal(ranked.size(), std::ranges::count(summary.standings, false, &Standing::sees_future));
  return fmt::format(
      "{}, {} {} best {}{}: a geometric mean of {}{}.", across, some_names(leaders),
      leaders.size() > 1 ? "tie for the" : "has the", heading_of(measure),
      are_all_ranked ? "" : " of the policies with a fair figure in every cell", shown(ranked[0]),
      next == ranked.end()
          ? ""
          : fmt::format(", against {} for {}", shown(*next), summary.grid.policies[(*next)->policy]));
}

}  // namespace spillway
