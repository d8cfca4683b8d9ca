// Chooses what to recommend, from the sizes and runs that were measured, and asks what the engines would
// need.
#include <algorithm>
#include <cmath>

#include <spillway/harness/experiment/join/compare_join.hpp>
#include <spillway/harness/policies/built_in.hpp>
#include <spillway/harness/support/machine.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

// Where bytes are known, a policy pays for its statistics too.
std::vector<Advice> least_for_each_target(const Comparison& comparison) {
  const auto cost_of = [&](const Advice& advice) {
    const bool pays = advice.footprint && comparison.join.rules.limit_on != LimitOn::Footprint;
    return std::pair(pays ? round_up_bytes(static_cast<double>(advice.footprint.value_or(0))) : 0,
                     advice.memory);
  };
  std::vector<Advice> least;
  for (const Sizing& sizing : comparison.sizing) {
    const std::optional<Advice>& advice = sizing.advice;
    if (!advice) continue;
    if (least.empty() || least.back().target != sizing.target) least.push_back(*advice);
    if (cost_of(*advice) < cost_of(least.back())) least.back() = *advice;
  }
  return least;
}

// At the least size that keeps nearly all, or else at the largest.
std::vector<Advice> best_of_runs(const Comparison& comparison) {
  constexpr double kNearlyAll = 0.95;
  const MeasureName sought = sought_measure(comparison.join.exact);
  const auto merit = [&](const ComparedRun& run) {
    const bool is_enough = run.scores["recall"] >= kNearlyAll;
    return std::tuple(is_enough, is_enough ? ~run.memory : run.memory, run.scores[sought].value_or(0));
  };
  const ComparedRun* best = nullptr;
  for (const ComparedRun& run : comparison.runs) {
    if (run.sees_future || run.scores["recall"].value_or(0) == 0 || run.policy == exact_join().info.name)
      continue;
    if (best == nullptr || merit(run) > merit(*best)) best = &run;
  }
  if (best == nullptr) return {};
  const Scores& scores = best->scores;
  Advice advice{.policy = best->policy,
                .memory = best->memory,
                .recall = scores["recall"].value_or(0),
                .recall_of_all = scores["recall_of_all"].value_or(0),
                .wrong_results = rounded(scores["wrong_results"].value_or(0)),
                .false_unmatched = rounded(scores["false_unmatched"].value_or(0)),
                .unknown = rounded(scores["unknown"].value_or(0))};
  if (const std::optional<double> footprint = scores["footprint_bytes"])
    advice.footprint = rounded(*footprint);
  return {advice};
}

std::optional<NoSetting> obstacle_in(const JoinSpec& spec) {
  if (spec.trace.streams > 2) return NoSetting::Streams;
  if (spec.trace.by_rows) return NoSetting::NoTimes;
  if (spec.rules.match == Match::First) return NoSetting::FirstMatch;
  return spec.rules.outer != Outer::None ? std::optional(NoSetting::Outer) : std::nullopt;
}

EngineJoin engine_join_of(std::span<const JoinJob> jobs) {
  const JoinJob& first = jobs.front();
  EngineJoin join{
      .interval = first.interval, .counted_from = first.counted_from, .row_bytes = first.rules.row_bytes};
  for (const JoinJob& job : jobs) {
    join.traces.push_back(&job.trace);
    join.results += job.exact.results_of_all;
  }
  return join;
}

bool has_room_for_engines(const EngineJoin& join, Context& context) {
  constexpr std::size_t kBytesPerRow = 160;
  std::size_t rows = 0;
  for (const Trace* trace : join.traces) rows += std::max(trace->events.size(), trace->arrivals.size());
  if (rows <= available_memory() / kBytesPerRow) return true;
  context.note(
      message("the stream engines and other latenesses were left out, since they need {} more memory; try "
              "`sample-keys`",
              format_bytes(static_cast<double>(rows * kBytesPerRow))));
  return false;
}

// Unasked, the engines are tried only where that adds little to the time.
std::vector<double> recalls_for_engines(const Comparison& comparison) {
  constexpr std::uint64_t kMostEvents = 1'000'000;
  const CompareSpec& spec = comparison.spec;
  if (!spec.target_recalls.empty()) return spec.target_recalls;
  if (comparison.advice.empty() || !spec.finds_bounds || comparison.join.input.events > kMostEvents ||
      spec.bound.stop.is_overdue())
    return {};
  const double recall = std::floor(1000 * comparison.advice.front().recall_of_all) / 1000;
  return recall > 0 ? std::vector{recall} : std::vector<double>{};
}

}  // namespace

MeasureName sought_measure(const ExactJoin& exact) {
  if (exact.partnered) return "archive_share";
  if (exact.importance) return "importance";
  return exact.complete_results ? MeasureName("integrity") : MeasureName("results");
}

void add_advice(Comparison& comparison, std::span<const JoinJob> jobs, Context& context) {
  const CompareSpec& spec = comparison.spec;
  comparison.names = jobs.front().trace.names;
  comparison.most_behind = jobs.front().trace.most_behind;
  const EngineJoin join = engine_join_of(jobs);
  if (join.results == 0) return;
  comparison.advice =
      spec.target_recalls.empty() ? best_of_runs(comparison) : least_for_each_target(comparison);

  const std::vector<double> recalls = recalls_for_engines(comparison);
  if ((recalls.empty() && !spec.join.trace.lateness) || !has_room_for_engines(join, context)) return;
  std::optional<NoSetting> obstacle = obstacle_in(spec.join);
  std::unique_ptr<EngineModel> model;
  if (!obstacle) {
    context.begin("trying the stream engines", 1);
    model = std::make_unique<EngineModel>(join);
    comparison.engine_view = model->view();
    obstacle = model->obstacle();
  }
  if (obstacle) {
    for (const double recall : recalls) {
      for (const Engine engine : kEngines) comparison.engines.push_back({engine, recall, obstacle});
    }
  } else if (!recalls.empty()) {
    comparison.engines = model->advise(recalls, [&] {
      context.check();
      return sizing_has_time(spec.bound.stop, context);
    });
  }
  if (spec.join.trace.lateness)
    comparison.latenesses = lateness_costs(jobs, obstacle ? nullptr : model.get(), context);
}

}  // namespace spillway
