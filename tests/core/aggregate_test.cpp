#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <gmock/gmock.h>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/core/quality/meter.hpp>
#include <spillway/core/quality/theta.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {
namespace {

using ::testing::ElementsAre;

struct Weighted {
  Time time = 0;
  double value = 0;
  double weight = 1;
  std::uint32_t group = 0;
  Quality quality{};
};
using Tuples = std::vector<Weighted>;

std::vector<Answer> answers_of(const Tuples& tuples, Function function, const Windows& windows = {}) {
  Aggregate aggregate(function, windows);
  std::vector<Answer> answers;
  for (const Weighted& tuple : tuples) {
    aggregate.advance(tuple.time, answers);
    aggregate.add({tuple.time, tuple.value, tuple.group, tuple.group, &tuple.quality}, tuple.weight);
  }
  aggregate.finish(answers);
  EXPECT_EQ(aggregate.open_groups(), 0U);
  return answers;
}

double student(std::size_t degrees) {
  return quantile(boost::math::students_t(static_cast<double>(degrees)), 0.975);
}

// The formulas of docs/aggregates.md, in two passes.
Answer plain_answer(Tuples tuples, Function function) {
  const auto size = static_cast<double>(tuples.size());
  Answer answer{.kept = tuples.size()};
  for (Weighted& tuple : tuples) {
    if (function == Function::Count) tuple.value = 1;
    answer.count += tuple.weight;
    answer.value += tuple.weight * tuple.value;
  }
  if (function == Function::Min || function == Function::Max) {
    const auto [least, most] = std::ranges::minmax(tuples, {}, &Weighted::value);
    answer.value = function == Function::Min ? least.value : most.value;
    return answer;
  }
  const bool is_mean = function == Function::Avg;
  if (is_mean) answer.value /= answer.count;
  double variance = 0;
  for (const Weighted& tuple : tuples)
    variance += tuple.weight * (tuple.weight - 1) * std::pow(tuple.value - (is_mean ? answer.value : 0), 2);
  if (answer.count == size) {
    answer.margin = 0;
  } else if (size > 1) {
    if (is_mean) variance *= size / (size - 1) / (answer.count * answer.count);
    answer.margin = student(tuples.size() - 1) * std::sqrt(variance);
  }
  return answer;
}

Tuples random_tuples(Random& random, Time start) {
  Tuples tuples;
  const bool has_weights = random.below(4) > 0;
  for (Time time = start; tuples.size() < 150;
       time = after(time, random.below(random.below(20) == 0 ? 60 : 3))) {
    tuples.push_back({time, 200 * random.unit() - 80,
                      has_weights && random.below(4) > 0 ? 1 + 9 * random.unit() : 1,
                      static_cast<std::uint32_t>(random.below(3))});
  }
  return tuples;
}

void expect_alike(const Answer& found, const Answer& expected) {
  ASSERT_EQ(found.kept, expected.kept);
  ASSERT_NEAR(found.count, expected.count, 1e-9);
  ASSERT_NEAR(found.value, expected.value, 1e-8);
  ASSERT_NEAR(found.margin.value_or(-1), expected.margin.value_or(-1),
              1e-4 * (1 + expected.margin.value_or(0)));
}

void expect_plain_answers(const Tuples& tuples, Function function, Time every, Time over) {
  std::map<std::pair<Int128, std::uint32_t>, Tuples> windows;
  for (const Weighted& tuple : tuples) {
    for (Int128 start = tuple.time; start > Int128{tuple.time} - over; --start) {
      if (start % every == 0) windows[{start, tuple.group}].push_back(tuple);
    }
  }
  std::vector<Answer> answers = answers_of(tuples, function, Windows(every, over));
  ASSERT_EQ(answers.size(), windows.size());
  ASSERT_TRUE(std::ranges::is_sorted(answers, {}, &Answer::window));
  for (const auto& [key, members] : windows) {
    // A window that starts before all time is named by the earliest time.
    const std::pair name(static_cast<Time>(std::max<Int128>(key.first, kEarliest)), key.second);
    const auto found =
        std::ranges::find(answers, name, [](const Answer& a) { return std::pair(a.window, a.group); });
    ASSERT_NE(found, answers.end()) << name.first;
    ASSERT_NO_FATAL_FAILURE(expect_alike(*found, plain_answer(members, function))) << name.first;
    answers.erase(found);
  }
}

TEST(Aggregate, AgreesWithAPlainImplementation) {
  using enum Function;
  Random random(1);
  for (const Time start : {Time{0}, Time{-150}, kEarliest, kLatest - 250}) {
    for (const Function function : {Avg, Sum, Count, Min, Max}) {
      for (const auto& [every, over] : std::vector<std::pair<Time, Time>>{
               {1, 1}, {10, 10}, {1, 7}, {5, 20}, {2, 3}, {7, 10}, {4, 31}, {100, 100}}) {
        SCOPED_TRACE(::testing::Message() << "from " << start << " every " << every << " over " << over);
        expect_plain_answers(random_tuples(random, start), function, every, over);
      }
    }
  }
}

TEST(Aggregate, CrossesTheWholeRangeOfTimeAtOnce) {
  const Tuples tuples{{kEarliest, 1}, {0, 2}, {kLatest, 4}};
  EXPECT_EQ(answers_of(tuples, Function::Sum, Windows(1, 3)).size(), 9U);
  EXPECT_EQ(answers_of(tuples, Function::Sum, Windows(kLatest)).size(), 3U);
  EXPECT_EQ(answers_of(tuples, Function::Sum).at(0).value, 7);
}

TEST(Aggregate, CountsALateTupleInTheOpenPane) {
  const auto answers = answers_of({{5, 1}, {15, 2}, {3, 4}}, Function::Sum, Windows(10));
  ASSERT_EQ(answers.size(), 2U);
  EXPECT_EQ(answers[1].value, 6);
}

TEST(Aggregate, RefusesWindowsThatMakeNoSense) {
  EXPECT_THROW(Windows(0), std::invalid_argument);
  EXPECT_THROW(Windows(-1), std::invalid_argument);
  EXPECT_THROW(Windows(5, 4), std::invalid_argument);
}

TEST(Aggregate, LosesNothingToALargeOffset) {
  Tuples near;
  Tuples far;
  for (Time time = 0; time < 10'000; ++time) {
    near.push_back({time, static_cast<double>(time % 7), 3});
    far.push_back({time, 1e12 + near.back().value, 3});
  }
  for (const Windows& windows : {Windows(), Windows(300, 1000)}) {
    const auto expected = answers_of(near, Function::Avg, windows);
    const auto answers = answers_of(far, Function::Avg, windows);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      EXPECT_NEAR(answers.at(at).value - 1e12, expected[at].value, 3e-4);
      EXPECT_NEAR(answers.at(at).margin.value_or(-1), expected[at].margin.value_or(1), 1e-6);
    }
  }
}

TEST(Aggregate, KeepsWhatIsLeftWhenLargeValuesCancel) {
  const Tuples tuples{{0, 1e30}, {1, 1}, {2, -1e30}, {3, 2}, {4, 4}, {5, 8}};
  EXPECT_EQ(answers_of(tuples, Function::Sum).at(0).value, 15);
  const auto sliding = answers_of(tuples, Function::Sum, Windows(1, 3));
  EXPECT_EQ(sliding.at(2).value, 1);
  EXPECT_EQ(sliding.at(5).value, 14);
}

// A sampler keeps a far value for certain, so it is no part of the sampling error.
TEST(Aggregate, HasTheSameIntervalWhereverACertainOutlierComes) {
  const Tuples first{{0, 1e12, 1}, {1, 3, 2}, {2, 4, 2}};
  const Tuples last{{0, 3, 2}, {1, 4, 2}, {2, 1e12, 1}};
  for (const Tuples& tuples : {first, last}) {
    for (const Windows& windows : {Windows(3), Windows(1, 3)}) {
      const auto answers = answers_of(tuples, Function::Sum, windows);
      EXPECT_NEAR(answers.at(answers.size() / 2).margin.value_or(-1), 4.302653 * std::sqrt(2 * 9 + 2 * 16),
                  1e-4);
    }
  }
}

TEST(Aggregate, FreesTheStateOfClosedWindows) {
  for (const Windows& windows : {Windows(10), Windows(10, 35)}) {
    Aggregate aggregate(Function::Avg, windows);
    std::vector<Answer> answers;
    for (std::uint32_t group = 0; group < 5000; ++group) {
      aggregate.advance(group, answers);
      aggregate.add({group, 1, group});
      ASSERT_LE(static_cast<Time>(aggregate.open_groups()), windows.over());
    }
    aggregate.advance(6000, answers);
    EXPECT_EQ(aggregate.open_groups(), 0U);
  }
}

TEST(Quality, GivesThePapersSamplingError) {
  // Half of nine 1s and one 100, whose sample variance is 980.1.
  EXPECT_NEAR(sampling_error(980.1, 5, 10), 19.4, 0.005);
  EXPECT_EQ(sampling_error(980.1, 10, 10), 0);
}

TEST(Quality, CarriesOverToAnAnswer) {
  const Tuples tuples{{0, 10, 2, 0, {1, 1, 1, {4}}}, {1, 14, 2, 0, {2, 7, 0.5, {8}}}};
  // The mean square of the confidences is 25, and Eq. 1 is 1.96 × sqrt(8 / 2 × (1 - 2 / 4)).
  const double confidence = std::sqrt(25 + 2 * 1.959964 * 1.959964);
  const Quality mean = answers_of(tuples, Function::Avg).at(0).quality;
  EXPECT_EQ(mean.accuracy, 1.5);
  EXPECT_NEAR(mean.correctness(), 1.5 + confidence, 1e-6);
  EXPECT_EQ(mean.completeness, 0.75);
  EXPECT_EQ(mean.named[0], 6);
  EXPECT_NEAR(answers_of(tuples, Function::Avg, Windows(1, 2)).at(1).quality.confidence, confidence, 1e-6);
  EXPECT_NEAR(answers_of(tuples, Function::Sum).at(0).quality.correctness(), 4 * (1.5 + confidence), 1e-5);
  EXPECT_NEAR(answers_of(tuples, Function::Count).at(0).quality.correctness(), 2 * student(1), 1e-5);
}

TEST(Quality, CarriesOverToAPair) {
  const Quality pair = quality_of_pair({1, 1, 1, {4}}, {2, 7, 0.5, {8}});
  EXPECT_THAT((std::array{pair[0], pair[1], pair[2], pair[3], pair[4]}), ElementsAre(1.5, 5, 0.75, 6, 0));
}

TEST(Theta, IsTheWeightedMeanOfStandardisedDimensions) {
  QualityScale scale{.used = 4};
  scale.dimensions[3] = {.weight = 5, .more_is_better = true};
  QualityMoments moments(scale);
  EXPECT_EQ(moments.theta()({3, 4, 0.5}), 0);
  for (const Quality& quality :
       {Quality{1, 0.1, 0.25, {10}}, Quality{2, 0.1, 0.5, {20}}, Quality{3, 0.1, 0.75, {30}}})
    moments.add(quality);
  const Theta theta = moments.theta();
  EXPECT_NEAR(theta({2, 99, 0.5, {20}}), 0, 1e-12);
  EXPECT_NEAR(theta({4, 0.1, 0.5, {20}}), 2.0 / 8, 1e-12);
  EXPECT_NEAR(theta({2, 0.1, 0.75, {20}}), -1.0 / 8, 1e-12);
  EXPECT_NEAR(theta({2, 0.1, 0.5, {10}}), 5.0 / 8, 1e-12);
}

TEST(QualityMeter, RoundsGapsToTheCadence) {
  for (const auto& [gap, missed] : std::map<Age, Age>{{0, 0}, {10, 0}, {14, 0}, {15, 1}, {24, 1}, {40, 3}})
    EXPECT_EQ(readings_missed(gap, 10), missed) << gap;
  EXPECT_EQ(readings_missed(40, 0), 0U);
  EXPECT_EQ(readings_missed(kForever, 1), kForever - 1);
}

TEST(QualityMeter, DerivesEachSourcesWindows) {
  QualityMeter meter(3, 10);
  std::map<std::uint64_t, std::pair<double, double>> derived;
  const auto done = [&](std::span<const std::uint64_t> names, DerivedQuality quality) {
    for (const std::uint64_t name : names) derived[name] = {quality.confidence, quality.completeness};
  };
  meter.add({0, 0, 0, 2}, done);
  meter.add({1, 1, 0, 5}, done);
  meter.add_empty(0, 10);
  meter.add({2, 1, 10, 99, false}, done);
  meter.add({3, 0, 20, 4}, done);
  EXPECT_TRUE(derived.empty());
  meter.add({4, 0, 50, 6}, done);
  EXPECT_EQ(derived.size(), 3U);
  meter.add({5, 0, 60, 1}, done);
  meter.close_all(done);
  const std::pair first(2.0, 0.5);
  const std::pair filled(0.0, 0.5);
  EXPECT_EQ(derived,
            (decltype(derived){{0, first}, {1, filled}, {2, filled}, {3, first}, {4, first}, {5, {0, 1}}}));
}

TEST(Distributions, AgreeWithBoost) {
  for (const double share : {1e-300, 1e-9, 0.001, 0.02425, 0.1, 0.3, 0.4999, 0.6, 0.975, 1 - 1e-12}) {
    const double expected = quantile(boost::math::normal(), share);
    EXPECT_NEAR(normal_quantile(share), expected, 1e-11 * std::abs(expected)) << share;
  }
  EXPECT_NEAR(normal_quantile(0.5), 0, 1e-15);
  for (std::size_t degrees = 1; degrees < 100'000; degrees += 1 + degrees / 20)
    EXPECT_NEAR(student_95(degrees), student(degrees), 5e-5) << degrees;
}

}  // namespace
}  // namespace spillway
