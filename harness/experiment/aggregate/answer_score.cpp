#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include <spillway/harness/experiment/aggregate/answer_score.hpp>
#include <spillway/harness/support/statistics.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kFive = 5;

// An exact answer summed in another order may differ in its last digits.
bool holds(const Answer& answer, double exact) {
  constexpr double kRounding = 1e-13;
  const double slack = kRounding * std::abs(exact);
  return answer.margin && exact >= answer.low - slack && exact <= answer.high + slack;
}

std::optional<double> root_of(const Mean& squares) {
  return squares.count() > 0 ? std::optional(std::sqrt(squares.value().value_or(0))) : std::nullopt;
}

// Over some exact answers.
struct ErrorSums {
  Mean missing, squared_error, bias, coverage, exact_squares;

  // `stand_in` is the answer, or else its group's last one.
  void add(double exact, const Answer* answer, std::optional<double> stand_in) {
    missing.add(answer == nullptr ? 1 : 0);
    exact_squares.add(exact * exact);
    if (answer != nullptr) coverage.add(holds(*answer, exact) ? 1 : 0);
    if (!stand_in) return;
    bias.add(*stand_in - exact);
    squared_error.add((*stand_in - exact) * (*stand_in - exact));
  }

  [[nodiscard]] std::optional<double> relative_error() const {
    const std::optional<double> error = root_of(squared_error);
    return error ? share(*error, root_of(exact_squares).value_or(0)) : std::nullopt;
  }
};

class Scorer {
 public:
  void add(const Answer& exact, const Answer* answer) {
    auto& [sums, last] = grown_to(groups_, exact.group);
    if (answer != nullptr) {
      last = answer->value;
      add_interval(*answer, exact.value);
      alpha_.add(answer->quality.correctness());
    }
    all_.add(exact.value, answer, last);
    sums.add(exact.value, answer, last);
    if (last) keep_worse(score_.worst, {exact.window, exact.group, exact.value, *last});
  }

  AnswerScore finish() {
    const bool has_intervals = score_.intervals > 0;
    Scores& scores = score_.scores;
    scores.set("error", root_of(all_.squared_error));
    scores.set("bias", all_.bias.value());
    scores.set("relative_error", all_.relative_error());
    scores.set("missing", all_.missing.value());
    scores.set("coverage", has_intervals ? all_.coverage.value() : std::nullopt);
    scores.set("width", width_.value());
    scores.set("coverage_of_five", has_intervals ? coverage_of_five_.value() : std::nullopt);
    scores.set("width_of_five", width_of_five_.value());
    scores.set("alpha", alpha_.value());
    scores.set("worst_window_error", score_.worst ? std::optional(score_.worst->error()) : std::nullopt);
    score_.groups.resize(groups_.size());
    for (std::uint32_t group = 0; group < groups_.size(); ++group) {
      const ErrorSums& sums = groups_[group].sums;
      GroupScore& own = score_.groups[group];
      own.group = group;
      if (sums.missing.count() == 0) continue;
      own.error.add(root_of(sums.squared_error));
      // A group with no answer at all is wholly wrong, and so is one that errs where every answer should be
      // 0.
      own.relative_error.add(sums.relative_error().value_or(own.error.value() == 0 ? 0 : 1));
      own.bias.add(sums.bias.value());
      own.missing.add(sums.missing.value());
      if (has_intervals) own.coverage.add(sums.coverage.value());
    }
    return std::move(score_);
  }

 private:
  struct Group {
    ErrorSums sums;
    std::optional<double> last;
  };

  void add_interval(const Answer& answer, double exact) {
    const bool is_covered = holds(answer, exact);
    ++score_.answers;
    if (answer.kept >= kFive) coverage_of_five_.add(is_covered ? 1 : 0);
    if (!answer.margin) return;
    ++score_.intervals;
    score_.intervals_that_hold += is_covered ? 1 : 0;
    width_.add(2 * *answer.margin);
    if (answer.kept >= kFive) width_of_five_.add(2 * *answer.margin);
  }

  ErrorSums all_;
  Mean alpha_, width_, coverage_of_five_, width_of_five_;
  std::vector<Group> groups_;
  AnswerScore score_;
};

}  // namespace

[[gnu::noinline]] std::vector<AnswerScore> compare_answers(std::span<const Answer> exact_answers,
                                                           std::vector<Answer>& answers,
                                                           std::size_t statistics) {
  sort_answers(answers);
  const auto place = [](const Answer& answer) {
    return std::tie(answer.window, answer.group, answer.statistic);
  };
  std::vector<Scorer> scorers(statistics);
  auto next = answers.begin();
  for (const Answer& exact : exact_answers) {
    while (next != answers.end() && place(*next) < place(exact)) ++next;
    // Two windows share a start where a zone skipped a day, or before the earliest time; each answer serves
    // once.
    scorers[exact.statistic].add(exact,
                                 next != answers.end() && place(*next) == place(exact) ? &*next++ : nullptr);
  }
  std::vector<AnswerScore> scores(statistics);
  for (std::size_t at = 0; at < statistics; ++at) scores[at] = scorers[at].finish();
  return scores;
}

std::vector<AnswerScore> score_answers(const Query& query, AggregateLog& log, std::uint64_t kept,
                                       const SamplerChoice& policy) {
  const std::size_t statistics = query.statistics.size();
  std::vector<AnswerScore> scores =
      compare_answers(weights_by_time(policy) ? query.exact_by_time : query.exact, log.answers, statistics);
  const std::vector<AnswerScore> truly = query.truth.empty()
                                             ? std::vector<AnswerScore>{}
                                             : compare_answers(query.truth, log.answers, statistics);
  // Theta is zero on average over all the tuples.
  Mean gain;
  if (query.theta) {
    for (const AggregateLog::Kept& tuple : log.kept)
      gain.add(-(*query.theta)(query.readings.qualities[tuple.reading]));
  }
  for (std::size_t at = 0; at < statistics; ++at) {
    Scores& own = scores[at].scores;
    own.set("kept", share(kept, query.readings.tuples.size()));
    own.set("theta_gain", gain.value());
    if (query.statistics[at].percentile && !rebuilds_series(policy.entry->info.design)) {
      own.set("too_small", share(scores[at].answers - scores[at].intervals, scores[at].answers));
      if (scores[at].answers > 0 && scores[at].intervals == 0) own.set("coverage", 0);
    }
    if (truly.empty()) continue;
    own.set("true_error", truly[at].scores["error"]);
    own.set("true_coverage", truly[at].scores["coverage"]);
    own.set("true_relative_error", truly[at].scores["relative_error"]);
    own.set("true_bias", truly[at].scores["bias"]);
  }
  return scores;
}

[[gnu::cold]] std::vector<NamedScores> by_statistic(const Query& query, std::span<const AnswerScore> scores) {
  std::vector<NamedScores> named(scores.size() > 1 ? scores.size() : 0);
  for (std::size_t at = 0; at < named.size(); ++at)
    named[at] = {query.spec.name_of(query.statistics[at]), scores[at].scores};
  return named;
}

std::optional<double> best_theta_gain(const Query& query, double rate) {
  if (!query.theta) return std::nullopt;
  std::vector<double> thetas;
  thetas.reserve(query.readings.qualities.size());
  for (const Quality& quality : query.readings.qualities) thetas.push_back((*query.theta)(quality));
  const double kept = std::max(std::round(rate * static_cast<double>(thetas.size())), 1.0);
  const auto end = thetas.begin() + static_cast<std::ptrdiff_t>(kept);
  std::ranges::nth_element(thetas, end);
  return -std::accumulate(thetas.begin(), end, 0.0) / kept;
}

}  // namespace spillway
