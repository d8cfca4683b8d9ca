#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

#include <gtest/gtest.h>

#include <spillway/core/aggregate/aggregate.hpp>
#include <spillway/core/aggregate/calendar_windows.hpp>
#include <spillway/core/support/random.hpp>

namespace spillway {
namespace {

// Of one window, whose tuples are 1, 2, 3 and so on.
Answer percentile_of_ranks(int count, double share, double weight) {
  Aggregate aggregate({{.percentile = share}}, Windows());
  std::vector<Answer> answers;
  aggregate.advance(0, answers);
  for (int value = count; value > 0; --value) aggregate.add({0, static_cast<double>(value)}, weight);
  aggregate.finish(answers);
  return answers.at(0);
}

TEST(Percentile, IsTheLeastValueThatReachesItsShare) {
  for (int percent = 1; percent < 100; ++percent) {
    EXPECT_EQ(percentile_of_ranks(100, percent / 100.0, 1).value, percent);
    EXPECT_EQ(percentile_of_ranks(100, percent / 100.0, 1 / 0.3).value, percent);
  }
  EXPECT_EQ(percentile_of_ranks(3, 0.5, 1).value, 2);
  EXPECT_EQ(percentile_of_ranks(3, 0.5, 1).margin, 0);
}

TEST(Percentile, HasWoodruffsInterval) {
  // The share below has the deviation √(100 × 10 × 9 / 4) / 1000 = 0.0474, so the interval reaches 0.093 and
  // half a tuple to each side of 0.5.
  const Answer answer = percentile_of_ranks(100, 0.5, 10);
  EXPECT_EQ(answer.low, 41);
  EXPECT_EQ(answer.high, 60);
}

TEST(Percentile, HasNoIntervalWhereTheSampleIsTooSmall) {
  EXPECT_FALSE(percentile_of_ranks(4, 0.5, 1000).margin);
  EXPECT_TRUE(percentile_of_ranks(5, 0.5, 1000).margin);
  for (const double share : {0.01, 0.99}) {
    EXPECT_FALSE(percentile_of_ranks(300, share, 1000).margin);
    EXPECT_TRUE(percentile_of_ranks(330, share, 1000).margin);
  }
}

TEST(Percentile, SlidesAsIfEachWindowWereSortedAnew) {
  Random random(4);
  std::vector<std::array<double, 3>> rows(6000);
  const std::vector<Statistic> statistics{
      {.percentile = 0.25}, {Function::Count, 1}, {.column = 1, .percentile = 0.75}};
  Aggregate aggregate(statistics, Windows(100, 2550));
  std::vector<Answer> answers;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    rows[at] = {static_cast<double>(1 + random.below(3)), static_cast<double>(random.below(500)),
                random.below(4) == 0 ? NAN : static_cast<double>(at) + 99 * random.unit()};
    aggregate.advance(static_cast<Time>(at), answers);
    aggregate.add({.time = static_cast<Time>(at), .cells = rows[at].data()});
  }
  aggregate.finish(answers);
  ASSERT_EQ(answers.size(), 3U * 85);
  for (const Answer& answer : answers) {
    const Statistic& statistic = statistics[answer.statistic];
    std::vector<double> values;
    for (Time time = std::max<Time>(answer.window, 0); time < std::min<Time>(answer.window + 2550, 6000);
         ++time) {
      const std::array<double, 3>& row = rows[static_cast<std::size_t>(time)];
      if (!std::isnan(row[1 + statistic.column]))
        values.insert(values.end(), static_cast<std::size_t>(row[0]), row[1 + statistic.column]);
    }
    std::ranges::sort(values);
    const auto count = static_cast<double>(values.size());
    EXPECT_EQ(answer.value,
              statistic.percentile
                  ? values[static_cast<std::size_t>(std::ceil(*statistic.percentile * count)) - 1]
                  : count);
  }
  EXPECT_EQ(aggregate.bytes(), 0U);
}

TEST(MonthlyWindows, FollowLeapYearsOnBothSidesOf1970) {
  const Windows windows = monthly_windows(1, 1);
  const auto days_of_month_at = [&](Time day) {
    const auto [pane, last] = windows.place_of(day);
    return last + 1 - windows.start_of(pane);
  };
  EXPECT_EQ(days_of_month_at(-1), 31);
  EXPECT_EQ(days_of_month_at(40), 28);
  EXPECT_EQ(days_of_month_at(11'016), 29);   // 29 February 2000
  EXPECT_EQ(days_of_month_at(-25'530), 28);  // February 1900
  EXPECT_EQ(days_of_month_at(11'016 + Time{146'097} * 1'000'000), 29);
}

}  // namespace
}  // namespace spillway
