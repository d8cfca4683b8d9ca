// How a sampler's answers compare with the exact ones. docs/aggregates.md defines each measure.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spillway/harness/experiment/aggregate/aggregate_job.hpp>
#include <spillway/harness/experiment/measures.hpp>

namespace spillway {

class Mean {
 public:
  void add(std::optional<double> value) {
    sum_ += value.value_or(0);
    count_ += value ? 1 : 0;
  }
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] std::optional<double> value() const {
    return count_ > 0 ? std::optional(sum_ / count_) : std::nullopt;
  }

 private:
  double sum_ = 0;
  double count_ = 0;
};

// Over one group's windows, and then over seeds. A group that has no exact answer has no measures.
struct GroupScore {
  std::uint32_t group = 0;
  Mean error{};
  Mean relative_error{};
  Mean bias{};
  Mean missing{};
  Mean coverage{};
};

struct WorstWindow {
  Time window = 0;
  std::uint32_t group = 0;
  double exact = 0;
  double answer = 0;

  [[nodiscard]] double error() const { return std::abs(answer - exact); }
};

// Of one statistic.
struct AnswerScore {
  Scores scores{};
  std::uint64_t answers = 0;
  std::uint64_t intervals = 0;
  std::uint64_t intervals_that_hold = 0;
  std::vector<GroupScore> groups{};  // by group
  std::optional<WorstWindow> worst{};
};

// Keeps the first among equals.
inline void keep_worse(std::optional<WorstWindow>& worst, const WorstWindow& other) {
  if (!worst || other.error() > worst->error()) worst = other;
}

// The measures that the answers alone give, by statistic. The exact ones are sorted, and it sorts the others.
std::vector<AnswerScore> compare_answers(std::span<const Answer> exact_answers, std::vector<Answer>& answers,
                                         std::size_t statistics);

// Those, and the measures of what was kept. Theta's gain needs the log to list what was kept.
std::vector<AnswerScore> score_answers(const Query& query, AggregateLog& log, std::uint64_t kept,
                                       const SamplerChoice& policy);

// For a timed run, which is one row whatever is asked. It is empty if there is one statistic.
struct NamedScores {
  std::string name;
  Scores scores;
};
std::vector<NamedScores> by_statistic(const Query& query, std::span<const AnswerScore> scores);

// What keeping the best share in hindsight would gain. Nothing without quality.
std::optional<double> best_theta_gain(const Query& query, double rate);

}  // namespace spillway
