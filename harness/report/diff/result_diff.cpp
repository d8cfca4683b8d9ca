#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include <spillway/harness/report/diff/mann_whitney.hpp>
#include <spillway/harness/report/diff/result_diff.hpp>
#include <spillway/harness/report/diff/speed_change.hpp>
#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/statistics.hpp>
#include <spillway/harness/support/text.hpp>

namespace spillway {
namespace {

using Kind = Change::Kind;
using Status = ResultPart::Status;

constexpr double kSignificance = 0.05;
// With the reference loop: the chance of any false alarm among all of the speeds.
constexpr double kSignificanceOfAll = 0.01;
// Relative changes below this come from rounding, as when a sum is taken in another order.
constexpr double kRounding = 1e-9;

// Visits each pair of items with one key, and each item without a partner beside a null. Items that share a
// key, as two percentages of memory may, pair up in their order.
template <class Item, class KeyOf, class Visit>
void pair_up(const std::vector<Item>& before, const std::vector<Item>& after, KeyOf key_of, Visit visit) {
  std::map<std::string, std::deque<std::size_t>> waiting;
  for (std::size_t at = 0; at < after.size(); ++at) waiting[key_of(after[at])].push_back(at);
  std::vector<bool> is_paired(after.size());
  for (const Item& item : before) {
    std::deque<std::size_t>& partners = waiting[key_of(item)];
    if (partners.empty()) {
      visit(&item, nullptr);
      continue;
    }
    is_paired[partners.front()] = true;
    visit(&item, &after[partners.front()]);
    partners.pop_front();
  }
  for (std::size_t at = 0; at < after.size(); ++at) {
    if (!is_paired[at]) visit(nullptr, &after[at]);
  }
}

constexpr auto kKeyOfIdentity = [](const auto& item) { return item.identity.key; };

// A queue is far slower between cores that share no cache, which the reference loop does not feel. That
// explains a change of up to the factor by which their distance changed.
bool cores_were_moved(const MeasuredFigure& before, const MeasuredFigure& after) {
  constexpr double kMostFactor = 1.6;
  if (!before.core_to_core_ns || !after.core_to_core_ns) return false;
  const double moved = std::abs(std::log(*after.core_to_core_ns / *before.core_to_core_ns));
  return (before.loads_the_queue || after.loads_the_queue) && moved > std::log(kMostFactor) &&
         std::abs(std::log(after.value() / before.value())) <= moved;
}

// Then the two speeds, and their reference loops, are those of different cores.
bool bottleneck_moved(const MeasuredFigure& before, const MeasuredFigure& after) {
  constexpr double kMostFactor = 1.6;  // between a core with a busy neighbour and one without
  return !before.ratio && !before.references.empty() && !after.references.empty() &&
         before.waits_for_source != after.waits_for_source &&
         std::abs(std::log(after.value() / before.value())) <= std::log(kMostFactor);
}

// `timed` is how many speeds are tested in all.
Change compare_figures(const RunIdentity& run, const MeasuredFigure& before, const MeasuredFigure& after,
                       std::size_t timed) {
  const double from = before.value();
  const double to = after.value();
  Change change{.run = run, .measure = before.measure, .before = from, .after = to};
  const double relative = from == to ? 0 : (to - from) / std::abs(from);
  if (std::isfinite(relative)) change.relative = relative;
  if (std::abs(relative) > kRounding)
    change.kind = (to > from) == (before.better == Better::More) ? Kind::Better : Kind::Worse;

  if (before.evidence != after.evidence || before.evidence == Evidence::OneTiming ||
      cores_were_moved(before, after) || bottleneck_moved(before, after)) {
    if (change.kind != Kind::Same) change.kind = Kind::NotTested;
  } else if (std::min(before.references.size(), after.references.size()) >= kFewestReferenced) {
    const ReferencedSpeeds old_speeds{before.values, before.references};
    const ReferencedSpeeds new_speeds{after.values, after.references};
    const SpeedChange speed = before.ratio && after.ratio
                                  ? test_ratio_change(*before.ratio, *after.ratio, old_speeds, new_speeds)
                                  : test_speed_change(old_speeds, new_speeds);
    change.adjusted = speed.relative;
    change.p_value = speed.p_value;
    change.kind = speed.p_value * static_cast<double>(timed) >= kSignificanceOfAll ? Kind::NotSignificant
                  : (before.ratio ? relative : speed.relative) > 0                 ? Kind::Better
                                                                                   : Kind::Worse;
  } else if (before.evidence == Evidence::Repetitions) {
    const double p = mann_whitney_p(before.values, after.values);
    change.p_value = p;
    const double least = least_mann_whitney_p(before.values.size(), after.values.size());
    if (p >= kSignificance)
      change.kind = least + kRounding >= kSignificance ? Kind::TooFewRepetitions : Kind::NotSignificant;
  }
  return change;
}

class Differ {
 public:
  Differ(ResultDiff& diff, std::size_t timed, Context& context)
      : diff_(diff), timed_(timed), context_(context) {}

  void compare_parts(const ResultPart* before, const ResultPart* after) {
    if (after != nullptr && after->status != Status::Done) {
      const bool has_failed = after->status == Status::Failed;
      add({.run = after->identity, .kind = has_failed ? Kind::Failed : Kind::Pending, .error = after->error},
          has_failed || (before != nullptr && before->status == Status::Done));
      return;
    }
    if (after == nullptr && before != nullptr && before->status != Status::Done)
      return add({.run = before->identity, .kind = Kind::Vanished}, false);
    if (before != nullptr && after != nullptr && before->status == Status::Done) warn_of(*before, *after);
    const std::vector<RunFigures> none;
    pair_up(before != nullptr ? before->runs : none, after != nullptr ? after->runs : none, kKeyOfIdentity,
            [&](const RunFigures* from, const RunFigures* to) { compare_runs(from, to); });
  }

 private:
  void compare_runs(const RunFigures* before, const RunFigures* after) {
    if (before == nullptr) return add({.run = after->identity, .kind = Kind::Added}, false);
    if (after == nullptr) return add({.run = before->identity, .kind = Kind::Vanished}, true);
    ++diff_.matched_runs;
    const RunIdentity& run = before->identity;
    pair_up(
        before->figures, after->figures, [](const MeasuredFigure& figure) { return figure.measure; },
        [&](const MeasuredFigure* from, const MeasuredFigure* to) {
          if (from == nullptr) {
            add({.run = run, .kind = Kind::Added, .measure = to->measure, .after = to->value()}, false);
          } else if (to == nullptr) {
            add({.run = run, .kind = Kind::Vanished, .measure = from->measure, .before = from->value()},
                from->evidence != Evidence::OneTiming && !from->ratio);
          } else {
            if (cores_were_moved(*from, *to))
              context_.warn(
                  message("the cores were not as close in both results, so speeds that load the queue are "
                          "not tested; `feed` direct has no queue"));
            if (bottleneck_moved(*from, *to))
              context_.warn(
                  message("a speed that the source limits in only one of the results is not tested; `feed` "
                          "direct has no source"));
            judge(compare_figures(run, *from, *to, timed_));
          }
        });
  }

  void judge(Change change) {
    if (change.kind == Kind::TooFewRepetitions) {
      context_.warn(
          message("some runs have too few repetitions for any change in speed to be significant; give both "
                  "`repetitions` 4 or more"));
    }
    const bool is_beyond = std::abs(change.adjusted.value_or(change.relative.value_or(HUGE_VAL))) >
                           diff_.fail_on.value_or(0) + kRounding;
    const bool is_regression = change.kind == Kind::Worse && is_beyond;
    add(std::move(change), is_regression);
  }

  void add(Change change, bool is_regression) {
    change.fails = is_regression && diff_.fail_on.has_value();
    diff_.changes.push_back(std::move(change));
  }

  void warn_of(const ResultPart& before, const ResultPart& after) {
    if (before.is_partial) context_.warn("the old result was interrupted, so it may lack runs");
    if (after.is_partial) context_.warn("the new result was interrupted, so it may lack runs");
    if (after.sheds_by_wall_clock)
      context_.warn(message(
          "quality under overload varies with timing on the wall clock; `clock` virtual repeats exactly"));
    pair_up(
        before.circumstances, after.circumstances, [](const Circumstance& one) { return one.name; },
        [&](const Circumstance* from, const Circumstance* to) {
          // A sweep would otherwise repeat the warning for each of its points.
          if (from == nullptr || to == nullptr || from->value == to->value ||
              !warned_.insert(from->name).second)
            return;
          const std::string& place = before.identity.label;
          context_.warn(fmt::format("the {} differ: {} was {} and is {}{}", from->topic, from->name,
                                    in_quotes(from->value), in_quotes(to->value),
                                    place.empty() ? "" : ", first in " + in_quotes(place)));
        });
  }

  ResultDiff& diff_;
  std::size_t timed_;
  Context& context_;
  std::set<std::string> warned_;
};

void require_runs(const ResultFile& file) {
  const std::string_view verb = std::string_view(file.command).substr(0, file.command.find(' '));
  if (verb != "compare" && verb != "bench" && verb != "bound" && verb != "sweep") {
    refuse("{}: a result of {} has no runs to match; give one of compare, bench, bound or sweep", file.name,
           in_quotes(file.command));
  }
}

}  // namespace

std::string ResultDiff::failure() const {
  if (!fail_on) return "";
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(changes, &Change::fails));
  if (count > 0) return message("{} under `fail-on` {:g}%", count_of(count, "regression"), *fail_on * 100);
  // A check that looked at nothing must not pass.
  const bool has_compared =
      std::ranges::any_of(changes, [](const Change& change) { return change.before && change.after; });
  return has_compared ? ""
                      : message("the two results have no figure in common, so `fail-on` checked nothing");
}

ResultDiff diff_results(const ResultFile& before, const ResultFile& after, std::optional<double> fail_on,
                        Context& context) {
  require_runs(before);
  require_runs(after);
  if (before.command != after.command) {
    refuse("{} is a result of {}, but {} is one of {}; give two results of the same command", before.name,
           in_quotes(before.command), after.name, in_quotes(after.command));
  }
  ResultDiff diff{.fail_on = fail_on};
  const std::vector<ResultPart> old_parts = result_figures(before);
  std::size_t timed = 0;
  for (const ResultPart& part : old_parts) {
    for (const RunFigures& run : part.runs)
      timed += static_cast<std::size_t>(
          std::ranges::count(run.figures, Evidence::Repetitions, &MeasuredFigure::evidence));
  }
  Differ differ(diff, timed, context);
  pair_up(old_parts, result_figures(after), kKeyOfIdentity,
          [&](const ResultPart* from, const ResultPart* to) { differ.compare_parts(from, to); });
  return diff;
}

}  // namespace spillway
