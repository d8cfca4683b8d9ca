#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include <spillway/harness/experiment/answer_score.hpp>

namespace spillway {
namespace {

constexpr std::uint64_t kFive = 5;

class Mean {
 public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  [[nodiscard]] std::optional<double> value() const {
    return count_ > 0 ? std::optional(sum_ / count_) : std::nullopt;
  }

 private:
  double sum_ = 0;
  double count_ = 0;
};

// An exact answer summed in another order may differ in its last digits.
bool holds(const Answer& answer, double exact) {
  constexpr double kRounding = 1e-13;
  return answer.margin && std::abs(answer.value - exact) <= *answer.margin + kRounding * std::abs(exact);
}

class Scorer {
 public:
  void add(const Answer& exact, const Answer* answer) {
    means_[Measure::Missing].add(answer == nullptr ? 1 : 0);
    exact_squares_.add(exact.value * exact.value);
    std::optional<double>& last = grown_to(last_answers_, exact.group);
    if (answer != nullptr) {
      last = answer->value;
      add_interval(*answer, exact.value);
      means_[Measure::Alpha].add(answer->quality.correctness());
    }
    if (!last) return;
    means_[Measure::Bias].add(*last - exact.value);
    means_[Measure::Error].add((*last - exact.value) * (*last - exact.value));
  }

  AnswerScore finish(bool has_intervals) {
    for (std::size_t at = 0; at < kMeasureNames.size(); ++at)
      score_.measures.values.at(at) = means_.values.at(at).value();
    if (std::optional<double>& error = score_.measures[Measure::Error]) {
      error = std::sqrt(*error);
      const double size = std::sqrt(exact_squares_.value().value_or(0));
      if (size > 0) score_.measures[Measure::RelativeError] = *error / size;
    }
    if (!has_intervals)
      score_.measures[Measure::Coverage] = score_.measures[Measure::CoverageOfFive] = std::nullopt;
    return score_;
  }

 private:
  void add_interval(const Answer& answer, double exact) {
    const bool is_covered = holds(answer, exact);
    means_[Measure::Coverage].add(is_covered ? 1 : 0);
    if (!answer.margin) return;
    ++score_.intervals;
    score_.intervals_that_hold += is_covered ? 1 : 0;
    means_[Measure::Width].add(2 * *answer.margin);
    if (answer.kept < kFive) return;
    means_[Measure::CoverageOfFive].add(is_covered ? 1 : 0);
    means_[Measure::WidthOfFive].add(2 * *answer.margin);
  }

  ByMeasure<Mean> means_;
  Mean exact_squares_;
  std::vector<std::optional<double>> last_answers_;
  AnswerScore score_;
};

}  // namespace

AnswerScore compare_answers(std::span<const Answer> exact_answers, std::vector<Answer>& answers) {
  sort_answers(answers);
  const auto place = [](const Answer& answer) { return std::tie(answer.window, answer.group); };
  Scorer scorer;
  auto next = answers.begin();
  for (const Answer& exact : exact_answers) {
    while (next != answers.end() && place(*next) < place(exact)) ++next;
    // Two windows share a start where a zone skipped a day, or before the earliest time; each answer serves
    // once.
    scorer.add(exact, next != answers.end() && place(*next) == place(exact) ? &*next++ : nullptr);
  }
  return scorer.finish(
      std::ranges::any_of(answers, [](const Answer& answer) { return answer.margin.has_value(); }));
}

AnswerScore score_answers(const Query& query, AggregateLog& log, std::uint64_t kept) {
  AnswerScore score = compare_answers(query.exact, log.answers);
  score.measures[Measure::Kept] =
      static_cast<double>(kept) / static_cast<double>(query.readings.tuples.size());
  if (query.theta) {
    // Theta is zero on average over all the tuples.
    Mean gain;
    for (const AggregateLog::Kept& tuple : log.kept)
      gain.add(-(*query.theta)(query.readings.qualities[tuple.reading]));
    score.measures[Measure::ThetaGain] = gain.value();
  }
  return score;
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
