#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <spillway/harness/report/model/table.hpp>
#include <spillway/harness/report/render/opening.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

constexpr double kFewestAnswers = 0.8;  // of those that the most forthcoming sampler gives

// One sampler at the largest load, by its worst statistic.
struct Contender {
  std::string policy;
  double error = 0;
  double kept = 0;
  double missing = 0;
  bool undercovers = false;
};

// Errors of several statistics are in several units, so their relative errors are compared.
std::vector<Contender> contenders_at(double load, const AggregateComparison& comparison, bool is_relative,
                                     bool is_true) {
  std::vector<Contender> all;
  for (const AggregateRun& run : comparison.runs) {
    if (run.load != load || run.is_by_time) continue;
    if (run.statistic == 0) all.push_back({run.policy, 0, run.scores["kept"].value_or(0)});
    Contender& own = all.back();
    const MeasureName absolute = is_true ? MeasureName("true_error") : MeasureName("error");
    const MeasureName relative = is_true ? MeasureName("true_relative_error") : MeasureName("relative_error");
    own.error = std::max(own.error, run.scores[is_relative ? relative : absolute].value_or(HUGE_VAL));
    own.missing = std::max(own.missing, run.scores["missing"].value_or(0));
    own.undercovers = own.undercovers || (run.undercovers() && !run.covers_truth());
  }
  std::erase_if(all, [](const Contender& own) { return own.error == HUGE_VAL; });
  // A sampler that keeps too much, or gives few answers, has a low error for the wrong reason.
  const auto is_over_rate = [&](const Contender& own) { return own.kept > kMostOverRate / load; };
  if (!std::ranges::all_of(all, is_over_rate)) std::erase_if(all, is_over_rate);
  double most = 0;
  for (const Contender& own : all) most = std::max(most, 1 - own.missing);
  std::erase_if(all, [&](const Contender& own) { return 1 - own.missing < kFewestAnswers * most; });
  return all;
}

void add_caveats(Opening& opening, double missing, bool undercovers) {
  std::string& text = opening.sentences.front();
  if (missing > 0) text += fmt::format(", and it leaves {} of the answers out", percent(missing));
  text += ".";
  if (undercovers)
    opening.sentences.emplace_back("Its 95% intervals claim more than they hold, so do not rely on them.");
}

// By what each really keeps, since some samplers miss their rate.
Opening target_opening(double target, const AggregateComparison& comparison) {
  const BearableLoad* best = nullptr;
  for (const BearableLoad& own : comparison.bearable) {
    if (!own.load) continue;
    if (best == nullptr || own.worst.scores["kept"] < best->worst.scores["kept"]) best = &own;
  }
  if (best == nullptr)
    return {{fmt::format("No sampler stays within an error of {} and gives most of the answers.",
                         format_target(target))}};
  Opening opening{
      {fmt::format("For an error within {} in every group, use {} at load {}: it keeps {} of the tuples{}",
                   format_target(target), printable(best->policy), format_figure(best->load),
                   percent(best->worst.scores["kept"]),
                   comparison.bearable.size() > 1 ? ", the fewest of all" : "")},
      best->policy,
      best->load.value_or(1)};
  add_caveats(opening, best->missing, best->worst.undercovers());
  return opening;
}

}  // namespace

Opening aggregate_opening(const AggregateJob& job, const AggregateComparison& comparison) {
  if (job.spec.has_query_file) return {};
  if (job.spec.target_error) return target_opening(*job.spec.target_error, comparison);
  const double load = std::ranges::max(job.spec.loads);
  const bool is_relative = job.queries.front().statistics.size() > 1;
  const bool is_true = !job.queries.front().truth.empty();
  const std::vector<Contender> all = contenders_at(load, comparison, is_relative, is_true);
  if (all.empty()) return {};
  const Contender& best = *std::ranges::min_element(all, {}, &Contender::error);
  const std::string error = fmt::format("{}error{} is {}", is_relative ? "worst relative " : "",
                                        is_true ? " against the truth" : "",
                                        is_relative ? percent(best.error) : format_figure(best.error));
  std::string text =
      fmt::format("At load {}, use {}: its {}", format_figure(load), printable(best.policy), error);
  std::vector<std::string> ties;
  for (const Contender& own : all) {
    if (&own != &best && own.error == best.error) ties.push_back(printable(own.policy));
  }
  if (all.size() > 1) text += ", the lowest of the samplers that answer and hold to the rate";
  if (!ties.empty()) text += ", in a tie with " + joined(ties, ", ");
  Opening opening{{text}, best.policy, load};
  add_caveats(opening, best.missing, best.undercovers);
  return opening;
}

}  // namespace spillway
